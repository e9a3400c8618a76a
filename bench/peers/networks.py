"""Networks as people write them in PyTorch, for mnistbench import."""

import torch
from torch import nn


def sequential(hidden: int) -> nn.Module:
    return nn.Sequential(nn.Flatten(), nn.Linear(784, hidden), nn.ReLU(), nn.Dropout(0.1), nn.Linear(hidden, 10))


def long_sequential() -> nn.Module:
    """Its last layer's number has two digits, two layers touch, and one has no bias."""
    layers = [nn.Flatten(), nn.Linear(784, 16, bias=False), nn.Linear(16, 16)]
    for _ in range(3):
        layers += [nn.GELU(), nn.Dropout(0.05), nn.Linear(16, 16)]
    return nn.Sequential(*layers, nn.GELU(), nn.Linear(16, 10), nn.LogSoftmax(1))


class Named(nn.Module):
    """The names' alphabetical order is not the layers'."""

    def __init__(self, inputs: int, hidden: int, outputs: int) -> None:
        super().__init__()
        self.stem = nn.Linear(inputs, hidden)
        self.fc1, self.fc2 = nn.Linear(hidden, hidden), nn.Linear(hidden, hidden)
        self.classifier = nn.Linear(hidden, outputs)

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return self.classifier(self.fc2(self.fc1(self.stem(x.flatten(1)).tanh()).tanh()).tanh())


class Autoencoder(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.encoder = nn.Sequential(nn.Linear(784, 32), nn.SiLU(), nn.Linear(32, 8))
        self.decoder = nn.Sequential(nn.Linear(8, 32), nn.SiLU(), nn.Linear(32, 784), nn.Sigmoid())

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return self.decoder(self.encoder(x))


def fit(network: nn.Module, inputs: torch.Tensor, targets: torch.Tensor, loss: nn.Module, steps: int = 300) -> nn.Module:
    optimizer = torch.optim.Adam(network.parameters(), 0.005)
    for _ in range(steps):
        batch = torch.randint(len(inputs), (100,))
        optimizer.zero_grad()
        loss(network(inputs[batch]), targets[batch]).backward()
        optimizer.step()
    return network.eval()
