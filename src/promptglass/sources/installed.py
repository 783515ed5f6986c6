"""An installed model's manifest and layers, read as the server reads them."""

from __future__ import annotations

import re
from pathlib import Path
from typing import Any

from promptglass.errors import InputError, OllamaError
from promptglass.gguf import read_header
from promptglass.go.strings import from_bytes
from promptglass.ollama.provenance import Decline
from promptglass.ollama.weights import Weights
from promptglass.remarks import Remark
from promptglass.request.decode import decode_request
from promptglass.request.types import CHAT, Message
from promptglass.sources import gguf_facts
from promptglass.sources.draft import Draft
from promptglass.sources.files import parse_json_object, read_bytes
from promptglass.sources.store import Installed

_MEDIA_TYPE = "application/vnd.ollama.image."


def open_installed(model: Installed, *, as_base: bool = False) -> Draft:
    """`as_base` is for FROM: the new model's family and size come from the weights again, not from the manifest."""
    config, layers = _read_manifest(model)
    draft = Draft("installed", str(model.manifest), renderer=config["renderer"], parser=config["parser"])
    for kind, blob in layers:
        _read_layer(draft.fields, kind, blob)
    if as_base:
        config |= {"model_family": "", "model_families": (), "model_type": ""}

    blobs = [blob for kind, blob in layers if kind == "model"]
    if config["remote_host"] and config["remote_model"]:
        draft.decline(Decline(Remark("sources.cloud", name=model.name.short)))
    elif "image" in config["capabilities"]:
        draft.decline(Decline(Remark("sources.image-model", name=model.name.short)))
    elif config["model_format"] in ("", "gguf") and blobs:
        header = read_header(blobs[-1])
        if as_base:
            first = read_header(blobs[0]) if len(blobs) > 1 else header
            family, size = gguf_facts.architecture(first), gguf_facts.size_label(first.parameter_count)
            config |= {"model_family": family, "model_families": (family,), "model_type": size}
        projectors = [read_header(blob) for kind, blob in layers if kind == "projector"]
        families, size = config["model_families"], config["model_type"]
        draft.fields |= gguf_facts.model_fields(header, projectors, families, size, config["capabilities"])
    else:
        draft.fields["weights"] = _declared_weights(config)
    draft.fields["family"] = config["model_family"]
    return draft


def _declared_weights(config: dict[str, Any]) -> Weights:
    """With no GGUF, a model has the capabilities that it declares, less those that the safetensors runner lacks."""
    renderer, families = config["renderer"], config["model_families"]
    nemotron = "nemotron-3-nano" in (renderer, config["parser"])
    nemotron = nemotron or "nemotron_h_omni" in (config["model_family"], *families)
    text_only = nemotron or renderer in ("gemma4", "gemma4-small", "gemma4-large")
    lacking = ("vision", "audio") if text_only else ("audio",) if renderer == "glimmer" else ()
    capabilities = tuple(name for name in config["capabilities"] if name not in lacking)
    return Weights(None, families, config["model_type"], 0, capabilities, format=config["model_format"] or "gguf")


def _read_layer(fields: dict[str, Any], kind: str, blob: Path) -> None:
    if kind in ("template", "prompt", "system"):
        fields["system" if kind == "system" else "template"] = from_bytes(read_bytes(blob))
    elif kind == "params":
        fields["parameters"] = fields.get("parameters", {}) | parse_json_object(read_bytes(blob), str(blob))
    elif kind == "messages":
        fields["messages"] = _read_messages(blob)


def _read_messages(blob: Path) -> list[Message]:
    try:
        return decode_request(b'{"messages": %s}' % read_bytes(blob), CHAT).messages or []
    except OllamaError as error:
        raise InputError(Remark("sources.not-json", path=str(blob), cause=error.message)) from None


def _read_manifest(model: Installed) -> tuple[dict[str, Any], list[tuple[str, Path]]]:
    """The configuration, with every key that we read, and each layer's kind and file."""
    manifest = parse_json_object(read_bytes(model.manifest), str(model.manifest))
    config_layer, stored = _typed(model, manifest, "config", dict), {}
    if config_layer.get("digest"):
        blob = _blob(model, config_layer)
        stored = parse_json_object(read_bytes(blob), str(blob))
    texts = ("model_format", "model_family", "model_type", "renderer", "parser", "remote_host", "remote_model")
    config = {key: _typed(model, stored, key, str) for key in texts}
    config |= {key: tuple(map(str, _typed(model, stored, key, list))) for key in ("model_families", "capabilities")}
    layers = [
        (_typed(model, layer, "mediaType", str).removeprefix(_MEDIA_TYPE), _blob(model, layer))
        for layer in _typed(model, manifest, "layers", list)
    ]
    return config, layers


def _typed(model: Installed, holder: Any, key: str, kind: type) -> Any:
    """As in Go, a key that is absent or null is empty."""
    value = (holder.get(key) or kind()) if isinstance(holder, dict) else None
    if not isinstance(value, kind):
        raise InputError(Remark("sources.bad-manifest", name=model.name.short, key=key))
    return value


def _blob(model: Installed, layer: Any) -> Path:
    digest: str = _typed(model, layer, "digest", str)
    # Anything else could name a file outside the store.
    if not re.fullmatch(r"sha256[:-][0-9a-fA-F]{64}", digest):
        raise InputError(Remark("sources.bad-manifest", name=model.name.short, key="digest"))
    return model.store / "blobs" / digest.replace(":", "-")
