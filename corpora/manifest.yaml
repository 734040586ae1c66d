# Every input, pinned by version and by the SHA-256 of the file as it is published.
format: 1
corpora:
  tokenizer:
    model: HuggingFaceTB/SmolLM2-135M-Instruct
    revision: 12fd25f77366fa6b3b4b768ec3050bf629380bac
    file: tokenizer.json
    sha256: 9ca9acddb6525a194ec8ac7a87f24fbba7232a9a15ffa1af0c1224fcd888e47c
    licence: Apache-2.0
  flask:
    pypi: flask==3.1.3
    sha256: f4bcbefc124291925f1a26446da31a5178f9483862233b23c0c96a20701f670c
    licence: BSD-3-Clause
  werkzeug:
    pypi: werkzeug==3.1.9
    sha256: 6392e50c78460ba618e5b21f08a71f59c99ce99cdc6cf6e3dd7e6ccca8754fab
    licence: BSD-3-Clause
  express:
    npm: express@5.3.0
    sha256: 62450d99e36dc393295f1ddd93cb9291e658c169f3b700b0110c1ae8fa799930
    licence: MIT
  zod:
    npm: zod@4.6.7
    sha256: 84efd155bed93270286e793fc951be270b536cbd5b0eeb111f0fa3967201d698
    licence: MIT
  axios:
    npm: axios@1.23.0
    sha256: 0ef8a27e646936f4acf1fec79461543b81dd879699b18ec89c2cd1c0f26a0bfd
    licence: MIT
