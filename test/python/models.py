"""Small models of real architectures, with random weights."""

import torch
import transformers as hf
from torch import nn

SMALL = {
    "hidden_size": 64,
    "intermediate_size": 128,
    "num_hidden_layers": 2,
    "num_attention_heads": 4,
}


class Dlrm(nn.Module):
    def __init__(self):
        super().__init__()
        self.bottom, self.top = nn.Linear(32, 32), nn.Linear(32 + 6, 1)
        self.tables = nn.ModuleList(nn.EmbeddingBag(50, 32, mode="sum") for _ in range(3))

    def forward(self, dense, indices):
        x = self.bottom(dense).relu()
        features = torch.stack([x, *(t(i) for t, i in zip(self.tables, indices, strict=True))], 1)
        rows, columns = torch.tril_indices(4, 4, -1)
        return self.top(torch.cat([x, (features @ features.mT)[:, rows, columns]], 1))


def tokens(name="input_ids"):
    return {name: torch.randint(3, 99, (2, 9))}


def llama():
    config = hf.LlamaConfig(vocab_size=99, num_key_value_heads=2, pad_token_id=0, **SMALL)
    return hf.LlamaForCausalLM(config), tokens()


def gpt2():
    config = hf.GPT2Config(
        vocab_size=99, n_embd=64, n_layer=2, n_head=4, bos_token_id=1, eos_token_id=1
    )
    return hf.GPT2LMHeadModel(config), tokens()


def t5():
    config = hf.T5Config(vocab_size=99, d_model=64, d_kv=16, d_ff=128, num_layers=1, num_heads=4)
    return hf.T5ForConditionalGeneration(config), tokens() | tokens("decoder_input_ids")


def bert():
    mask = {"attention_mask": (torch.arange(9) < torch.tensor([[9], [6]])).long()}
    return hf.BertModel(hf.BertConfig(vocab_size=99, **SMALL)), tokens() | mask


def vit():
    model = hf.ViTModel(hf.ViTConfig(image_size=32, patch_size=8, **SMALL))
    return model, {"pixel_values": torch.randn(2, 3, 32, 32)}


def resnet():
    config = hf.ResNetConfig(
        embedding_size=16, hidden_sizes=[16, 32], depths=[1, 1], layer_type="basic", num_labels=32
    )
    return hf.ResNetForImageClassification(config), {"pixel_values": torch.randn(2, 3, 32, 32)}


def whisper():
    sizes = {"layers": 1, "attention_heads": 4, "ffn_dim": 128}
    config = hf.WhisperConfig(
        vocab_size=99, d_model=64, num_mel_bins=8, max_source_positions=20, pad_token_id=0,
        bos_token_id=1, eos_token_id=1, decoder_start_token_id=1,
        **{f"{half}_{name}": n for half in ("encoder", "decoder") for name, n in sizes.items()},
    )  # fmt: skip
    inputs = {"input_features": torch.randn(2, 8, 40)} | tokens("decoder_input_ids")
    return hf.WhisperForConditionalGeneration(config), inputs


def dlrm():
    return Dlrm(), {"dense": torch.randn(16, 32), "indices": torch.randint(50, (3, 16, 4))}


MODELS = {make.__name__: make for make in (llama, gpt2, t5, bert, vit, resnet, whisper, dlrm)}
