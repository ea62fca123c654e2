"""A real Ollama on loopback, with a folder of its own, that can reach no other machine."""

import hashlib
import os
import subprocess
from contextlib import contextmanager

import urllib3
from fake_server import FakeServer
from llama_server import free_port

CHATML = "{{ range .Messages }}<|im_start|>{{ .Role }}\n{{ .Content }}<|im_end|>\n{{ end }}<|im_start|>assistant\n"
SYSTEM = "You are a helpful AI assistant named SmolLM, trained by Hugging Face"


class Ollama:
    """Makes models on a running Ollama from a local file, so that nothing is ever pulled."""

    def __init__(self, root, folder):
        self.root, self.url, self._folder, self._files = root, f"{root}/v1", folder, {}

    def post(self, path, **body):
        response = urllib3.request("POST", self.root + path, json=body, timeout=120, retries=False)
        assert response.status == 200, response.data
        return response

    def upload(self, weights):
        """Store the GGUF file that models are made from."""
        with weights.open("rb") as file:
            digest = "sha256:" + hashlib.file_digest(file, "sha256").hexdigest()
            file.seek(0)
            assert urllib3.request("POST", f"{self.root}/api/blobs/{digest}", body=file, timeout=120).status < 300
        self._files = {weights.name: digest}

    def create(self, name, template=CHATML, system=SYSTEM):
        given = {"files": self._files, "template": template, "system": system, "parameters": {"num_thread": 1}}
        self.post("/api/create", model=name, stream=False, **given)

    def create_remote(self, name, mock):
        """Make a model whose prompts Ollama passes on to a FakeServer."""
        self.post("/api/create", model=name, stream=False, remote_host=mock.url.removesuffix("/v1"), **{"from": "far"})

    def backdate(self, name):
        """Make a model look as if it had been pulled long ago: Ollama lists its manifest's time as `created`."""
        [manifest] = (self._folder / "manifests").glob(
            f"**/{name.replace(':', '/') if ':' in name else name + '/latest'}"
        )
        os.utime(manifest, (1e9, 1e9))


@contextmanager
def serving(program, home, context):
    """Yield an Ollama once it is ready."""
    address = f"127.0.0.1:{free_port()}"
    # Remote models need Ollama's cloud features, with which it calls home as it starts. This proxy refuses that.
    with FakeServer() as dead_end:
        proxy = dead_end.url.removesuffix("/v1")
        environment = {
            "HOME": str(home),
            "OLLAMA_HOST": address,
            "OLLAMA_MODELS": str(home / "models"),
            "OLLAMA_CONTEXT_LENGTH": str(context),
            "OLLAMA_REMOTES": "127.0.0.1",
            "HTTP_PROXY": proxy,
            "HTTPS_PROXY": proxy,
        }
        with (
            (home / "log").open("wb") as log,
            subprocess.Popen([program, "serve"], env=environment, stdout=log, stderr=log) as process,
        ):
            try:
                patience = urllib3.Retry(300, backoff_factor=0.05, backoff_max=0.2)
                urllib3.request("GET", f"http://{address}/api/version", retries=patience, timeout=60)
                yield Ollama(f"http://{address}", home / "models")
            finally:
                process.terminate()  # so that it stops its runners
