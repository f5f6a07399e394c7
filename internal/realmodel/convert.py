"""Convert a Hugging Face checkpoint to a 16-bit GGUF file.

usage: convert.py CHECKPOINT_FOLDER OUTPUT.gguf

conda-forge's llama.cpp has no converter. This one needs no PyTorch, and knows
only the SmolLM2 family: it refuses what it would convert wrongly.
"""

import json
import sys
from pathlib import Path

import gguf
import ml_dtypes  # noqa: F401  (teaches numpy the checkpoint's bfloat16)
import numpy as np
from safetensors import safe_open


def read_json(path):
    return json.loads(path.read_text(encoding="utf-8"))


def is_supported(config, tokenizer):
    splitters = (tokenizer.get("pre_tokenizer") or {}).get("pretokenizers", [])
    return (
        config.get("model_type") == "llama"
        and not config.get("rope_scaling")
        and [splitter["type"] for splitter in splitters] == ["Digits", "ByteLevel"]
    )


def add_dimensions(writer, config):
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_vocab_size(config["vocab_size"])


def add_tokenizer(writer, folder, tokenizer):
    added = tokenizer["added_tokens"]
    ids = tokenizer["model"]["vocab"] | {token["content"]: token["id"] for token in added}
    tokens = sorted(ids, key=ids.get)
    special = {token["content"] for token in added if token["special"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types(
        [gguf.TokenType.CONTROL if token in special else gguf.TokenType.NORMAL for token in tokens]
    )
    writer.add_add_bos_token(False)
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer)


def interleave_halves(weights, heads):
    """Checkpoints rotate row i of a head with row i + half; llama.cpp rotates neighbours."""
    halves = weights.reshape(heads, 2, -1, weights.shape[1])
    return halves.transpose(0, 2, 1, 3).reshape(weights.shape)


def add_tensors(writer, folder, config):
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    rotated = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    with safe_open(folder / "model.safetensors", framework="numpy") as checkpoint:
        for name in checkpoint.keys():
            weights = checkpoint.get_tensor(name).astype(np.float32)
            if heads := rotated.get(name.split(".")[-2]):
                weights = interleave_halves(weights, heads)
            if weights.ndim > 1:  # llama.cpp wants the norms in 32 bits
                weights = weights.astype(np.float16)
            writer.add_tensor(names.get_name(name, try_suffixes=(".weight",)), weights)


def convert(folder, output):
    config = read_json(folder / "config.json")
    tokenizer = read_json(folder / "tokenizer.json")
    if not is_supported(config, tokenizer):
        sys.exit("only SmolLM2 checkpoints can be converted; set REALMODEL_MODEL to a GGUF file")
    writer = gguf.GGUFWriter(output, "llama")
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_F16)
    add_dimensions(writer, config)
    add_tokenizer(writer, folder, tokenizer)
    add_tensors(writer, folder, config)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    convert(Path(sys.argv[1]), sys.argv[2])
