// Unpacking what payload.py packed. A text is pieces, each a gap and then a word, as `explore.split_words` cut it.

async function loadData() {
  const binary = atob($("#data").textContent), packed = new Uint8Array(binary.length);
  for (let at = 0; at < packed.length; at++) packed[at] = binary.charCodeAt(at);
  const stream = new Blob([packed]).stream().pipeThrough(new DecompressionStream("gzip"));
  const bytes = new Uint8Array(await new Response(stream).arrayBuffer());
  let read = bytes.indexOf(10);
  const data = JSON.parse(new TextDecoder().decode(bytes.subarray(0, read++)));
  if (!data.sizes) return data; // The texts were left out.

  data.offsets = [0, ...runningSums(data.sizes)];
  /** The lowest byte of every number comes first, then the next byte of each. */
  function readNumbers(width) {
    const numbers = new Uint32Array(data.offsets.at(-1));
    for (let shift = 0; shift < 8 * width; shift += 8) {
      for (let at = 0; at < numbers.length; at++) numbers[at] |= bytes[read++] << shift;
    }
    return numbers;
  }
  [data.gapIds, data.spellingIds] = data.widths.map(readNumbers);
  data.words ??= data.forms; // Unless the analyzer joins forms, each is a word.
  data.wordIds ??= [...data.forms.keys()];
  data.places = runningSums(data.placeSteps);
  data.numbers = runningSums(data.numberSteps);
  data.groupOf = new Map(data.groups.flatMap((rows, group) => rows.map((row) => [row, group])));
  data.terms = new Map(data.terms);
  // Texts that are here only for the map, a quotation or a group of duplicates would bias a count.
  const extras = new Set(data.extras);
  data.counted = [...data.sizes.keys()].filter((row) => !extras.has(row));
  return data;
}

function runningSums(steps, sum = 0) {
  return steps.map((step) => (sum += step));
}

function textOf(data, row) {
  let text = "";
  for (let at = data.offsets[row]; at < data.offsets[row + 1]; at++) {
    text += data.gaps[data.gapIds[at]] + data.spellings[data.spellingIds[at]];
  }
  return text;
}

const cutNote = (data, row) => (data.cut[row] ? say("panel.cut_here", { n: data.cut[row] }) : "");
const weightOf = (data, rows) => (data.weights ? rows.reduce((sum, row) => sum + data.weights[row], 0) : rows.length);
