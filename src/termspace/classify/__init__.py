"""Which label does a text get?"""
