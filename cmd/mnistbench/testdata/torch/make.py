"""Writes this folder's files with PyTorch, and prints the figures for import.txtar. Run it here, with bench/peers on PYTHONPATH."""

import torch
from safetensors.torch import save_file
from torch import nn

import data
import networks

torch.manual_seed(1)
(train, labels), (test, test_labels) = ((torch.from_numpy(a) for a in data.load(part)) for part in ("train", "t10k"))
network = networks.fit(networks.sequential(6), (train / 255 - 0.1307) / 0.3081, labels, nn.CrossEntropyLoss()).bfloat16()
save_file(network.state_dict(), "mnist-bfloat16.safetensors")
logits = network.double()((test.double() / 255 - 0.1307) / 0.3081)
print("mnist:", (logits.argmax(1) != test_labels).sum().item(), nn.functional.cross_entropy(logits, test_labels).item())

rows = (torch.tensor([[1000.5, 2, -3], [999, 0.25, 7]]).double() - torch.tensor([1000, 1, 0])) / torch.tensor([0.5, 2, 4])
for name, outputs in {"float16": 3, "float32": 1, "float64": 3}.items():
    network = networks.Named(3, 4, outputs)
    for parameter in network.parameters():
        nn.init.normal_(parameter)
    save_file(network.to(getattr(torch, name)).state_dict(), f"named-{name}.safetensors", {"format": "pt"})
    logits = network.double()(rows)
    print(name, (logits.softmax(1) if outputs > 1 else logits.sigmoid()).tolist())

save_file(nn.Sequential(nn.Linear(2, 2), nn.BatchNorm1d(2)).state_dict(), "batch-norm.safetensors")
save_file(nn.Sequential(nn.Conv2d(1, 1, 2), nn.Linear(2, 2)).state_dict(), "convolution.safetensors")
