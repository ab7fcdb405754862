"""The parts of DenseBagOfWords: choosing keywords, learning their rows, and holding the weights."""
