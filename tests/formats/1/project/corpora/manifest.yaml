format: 1
corpora:
  words: {path: corpora/words.txt, licence: CC0-1.0}
