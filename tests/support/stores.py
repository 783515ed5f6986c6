import hashlib
import json

from support.gguf_files import write_model

from promptglass.ollama.names import parse_name


class Store:
    """A model store laid out by hand, for the layers and faults that `ollama create` does not make."""

    def __init__(self, folder):
        self.folder = folder
        (folder / "blobs").mkdir(parents=True)
        self.gguf = write_model(folder.parent / f"{folder.name}.gguf").read_bytes()

    def add(self, name, config=None, **layers):
        """Each layer is bytes, text, or a value to store as JSON. `model=None` leaves out the weights."""
        layers = {"model": self.gguf} | layers
        manifest = {
            "config": self.layer("config", {"model_format": "gguf", "model_family": "llama"} | (config or {})),
            "layers": [self.layer(kind, content) for kind, content in layers.items() if content is not None],
        }
        path = self.folder.joinpath("manifests", *parse_name(name))
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(manifest))
        return path

    def layer(self, kind, content):
        if not isinstance(content, bytes):
            content = (content if isinstance(content, str) else json.dumps(content)).encode()
        digest = hashlib.sha256(content).hexdigest()
        (self.folder / "blobs" / f"sha256-{digest}").write_bytes(content)
        return {"mediaType": f"application/vnd.ollama.image.{kind}", "digest": f"sha256:{digest}"}
