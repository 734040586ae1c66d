# Every input, pinned by version and by the SHA-256 of the file as it is published.
format: 1
corpora:
  tokenizer:
    model: HuggingFaceTB/SmolLM2-135M-Instruct
    revision: 12fd25f77366fa6b3b4b768ec3050bf629380bac
    file: tokenizer.json
    sha256: 9ca9acddb6525a194ec8ac7a87f24fbba7232a9a15ffa1af0c1224fcd888e47c
    licence: Apache-2.0
  t5:
    model: google-t5/t5-small
    revision: df1b051c49625cf57a3d0d8d3863ed4d13564fe4
    file: spiece.model
    sha256: d60acb128cf7b7f2536e8f38a5b18a05535c9e14c7a355904270e15b0945ea86
    licence: Apache-2.0
  sympy:
    pypi: sympy==1.14.0
    sha256: e091cc3e99d2141a0ba2847328f5479b05d94a6635cb96148ccb3f34671bd8f5
    licence: BSD-3-Clause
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
  # Keystrokes recorded by Joseph Gentle.
  rustcode:
    url: https://raw.githubusercontent.com/josephg/editing-traces/762fa6c51605c88a05ebe5c4b9d4540caca30b97/sequential_traces/ascii_only/rustcode.json.gz
    sha256: 8c437698b099d9dcb322165026e02761495a80fec04adf783afac61b08be5e85
    licence: CC-BY-4.0
  seph_blog:
    url: https://raw.githubusercontent.com/josephg/editing-traces/762fa6c51605c88a05ebe5c4b9d4540caca30b97/sequential_traces/ascii_only/seph-blog1.json.gz
    sha256: 3a9967515e1dce748103b623512629f7d25a9a8bd362e465b9520aec750c536f
    licence: CC-BY-4.0
  svelte:
    url: https://raw.githubusercontent.com/josephg/editing-traces/762fa6c51605c88a05ebe5c4b9d4540caca30b97/sequential_traces/ascii_only/sveltecomponent.json.gz
    sha256: 0393353a1ff0281f4a2adad080b0843bffa7988f9a4869ed04faf0984f78a234
    licence: CC-BY-4.0
  # Searches by GPT-4, from the Tree of Thoughts paper (Yao et al., 2023).
  game24:
    url: https://raw.githubusercontent.com/princeton-nlp/tree-of-thought-llm/ab400345c5ea39d28ea6d7d3be0e417b11113c87/logs/game24/gpt-4_0.7_propose1_value3_greedy5_start900_end1000.json
    sha256: e08f019024c99e83e540f8feec99acf619f30b0cf047278a03f62ff45888571b
    licence: MIT
  writing:
    url: https://raw.githubusercontent.com/princeton-nlp/tree-of-thought-llm/ab400345c5ea39d28ea6d7d3be0e417b11113c87/logs/text/gpt-4_1.0_generate_sample_select_greedy_sample5_start0_end100.json
    sha256: 4274c1ff4232b63fe25b6127b1c3319573ba6aed16d2d7d003228934ecc7c96b
    licence: MIT
  crosswords:
    url: https://raw.githubusercontent.com/princeton-nlp/tree-of-thought-llm/ab400345c5ea39d28ea6d7d3be0e417b11113c87/logs/crosswords/infoss_dfs_prune.json
    sha256: 72e8590e730454eb76e0c07673c568ababd669e40200cdf3478718fcd708e50e
    licence: MIT
  # Real traffic, from the Mooncake paper (Qin et al., 2025).
  mooncake:
    url: https://raw.githubusercontent.com/kvcache-ai/Mooncake/3b5a594133958449a1feaf1c9e0fc1b553e34a28/FAST25-release/traces/conversation_trace.jsonl
    sha256: b8cbb061a85206d729d91cdc2981f43c9e0d99209dce588d3af5f7934408b9df
    licence: Apache-2.0
