"""Fetch a small Llama-shaped model from Hugging Face, and save it for llama.cpp.

Usage: make_model.py MODEL_NAME OUTPUT.gguf
"""

import json
import sys
from pathlib import Path
from typing import Any

import gguf
import numpy as np
import safetensors
from huggingface_hub import hf_hub_download


def describe(writer: Any, config: dict[str, Any]) -> None:
    setters = {
        "hidden_size": writer.add_embedding_length,
        "intermediate_size": writer.add_feed_forward_length,
        "max_position_embeddings": writer.add_context_length,
        "num_attention_heads": writer.add_head_count,
        "num_hidden_layers": writer.add_block_count,
        "num_key_value_heads": writer.add_head_count_kv,
        "rms_norm_eps": writer.add_layer_norm_rms_eps,
        "rope_theta": writer.add_rope_freq_base,
        "bos_token_id": writer.add_bos_token_id,
        "eos_token_id": writer.add_eos_token_id,
    }
    for key, setter in setters.items():
        setter(config[key])


def add_tokenizer(writer: Any, tokenizer: dict[str, Any]) -> None:
    model = tokenizer["model"]
    by_id = {number: token for token, number in model["vocab"].items()}
    kinds = [gguf.TokenType.NORMAL] * len(by_id)
    for added in tokenizer["added_tokens"]:
        kinds[added["id"]] = gguf.TokenType.CONTROL
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list([by_id[number] for number in range(len(by_id))])
    writer.add_token_types(kinds)
    writer.add_token_merges(model["merges"])
    writer.add_add_bos_token(False)


def interleave(rows: Any, head_size: int) -> Any:
    """llama.cpp rotates neighbouring rows of a head; transformers pairs its halves."""
    in_head = np.arange(head_size).reshape(2, -1).T.ravel()
    starts = np.arange(0, len(rows), head_size)
    return rows[np.add.outer(starts, in_head).ravel()]


def add_weights(writer: Any, weights: bytes, config: dict[str, Any]) -> None:
    names = gguf.TensorNameMap(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    head_size = config["hidden_size"] // config["num_attention_heads"]
    for name, stored in safetensors.deserialize(weights):
        raw = np.frombuffer(stored["data"], np.uint8)
        kind = gguf.GGMLQuantizationType[stored["dtype"]]
        tensor = gguf.dequantize(raw, kind).reshape(stored["shape"])
        if name.endswith(("q_proj.weight", "k_proj.weight")):
            tensor = interleave(tensor, head_size)
        if tensor.ndim > 1:
            tensor = tensor.astype(np.float16)
        writer.add_tensor(names[name.removesuffix(".weight")] + ".weight", tensor)


def main(model: str, output: str) -> None:
    def fetch(name: str) -> bytes:
        return Path(hf_hub_download(model, name)).read_bytes()

    config = json.loads(fetch("config.json"))
    writer = gguf.GGUFWriter(output, "llama")
    describe(writer, config)
    add_tokenizer(writer, json.loads(fetch("tokenizer.json")))
    add_weights(writer, fetch("model.safetensors"), config)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


if __name__ == "__main__":
    main(*sys.argv[1:])
