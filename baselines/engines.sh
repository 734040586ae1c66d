# The makers' own vLLM and SGLang, for their prefix caches alone. These import on a CPU, so the
# GPU libraries that they depend on are left out, and all the rest is pinned. About 2 GB.
set -eu
"$PREREG_PYTHON" -m venv --without-pip "$PREREG_ENV"
"$PREREG_PYTHON" -m pip --python "$PREREG_ENV/bin/python" install --no-deps \
    aiohappyeyeballs==2.7.1 aiohttp==3.14.5 aiosignal==1.4.0 annotated-doc==0.0.7 \
    annotated-types==0.8.0 anyio==4.16.0 apache-tvm-ffi==0.1.11 asttokens==3.0.2 attrs==26.1.0 \
    blake3==1.0.12 cachetools==8.0.5 cbor2==6.3.0 certifi==2026.10.19.post1 \
    charset-normalizer==3.5.3 click==8.5.1 cloudpickle==3.1.3 compressed-tensors==0.18.0 \
    dill==0.4.1 distro==1.9.0 easydict==1.15 einops==0.8.2 executing==2.3.0 fastapi==0.168.4 \
    filelock==4.7.0 frozenlist==1.8.0 fsspec==2026.9.0 gguf==0.19.0 h11==0.16.0 hf-xet==1.8.2 \
    httpcore2==2.18.2 httpx2==2.18.2 huggingface_hub==2.8.0 idna==3.22 ipython==9.19.1 \
    ipython_pygments_lexers==1.2.0 jedi==0.20.2 Jinja2==3.1.6 jiter==0.21.0 jsonschema==4.26.0 \
    jsonschema-specifications==2025.9.1 kernels==0.19.3 llguidance==1.7.6 loguru==0.8.0 \
    markdown-it-py==4.4.0 MarkupSafe==3.0.4 matplotlib-inline==0.2.2 mdurl==0.1.2 \
    meteorjson==3.13.0 mpmath==1.3.0 msgspec==0.23.0 multidict==7.3.0 networkx==3.6.1 \
    numpy==2.4.6 openai==3.76.1 openai-harmony==0.0.8 opentelemetry-api==1.46.2 orjson==3.13.0 \
    packaging==26.4 parso==0.8.8 partial-json-parser==0.2.1.1.post7 pexpect==4.9.0 \
    pillow==13.0.0 prometheus_client==0.27.0 prompt_toolkit==3.0.53 propcache==0.5.4 \
    psutil==7.2.2 ptyprocess==0.7.0 pure_eval==0.2.4 py-cpuinfo==9.0.0 pybase64==1.5.3 \
    pydantic==2.14.4 pydantic_core==2.50.5 Pygments==2.21.1 PyYAML==6.0.5 pyzmq==27.3.0 \
    referencing==0.37.0 regex==2026.12.23 requests==2.34.2 rich==15.0.0 rpds-py==2026.9.1 \
    safetensors==0.8.0 scipy==1.17.1 sentencepiece==0.2.3 setproctitle==1.3.8 sglang==1.0.1 \
    setuptools==84.2.1 shellingham==1.5.4 sniffio==1.3.1 stack-data==0.6.3 starlette==1.11.2 sympy==1.14.0 \
    tiktoken==0.14.0 tokenizers==0.23.3 tomlkit==0.15.3 torch==2.13.0 tqdm==4.70.2 \
    traitlets==5.16.1 transformers==5.27.1 truststore==0.10.5 typer==0.29.5 \
    typing-inspection==0.4.5 typing_extensions==4.16.0 urllib3==2.8.1 uvloop==0.24.0 \
    vllm==0.35.0 wcwidth==0.9.6 xgrammar==0.2.9 xxhash==4.1.0 yarl==1.25.1 zstandard==0.26.0
