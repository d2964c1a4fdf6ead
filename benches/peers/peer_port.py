"""The default model in hand-tuned PyTorch. Training leaves out blanking and weight averaging."""

import torch
from torch import Tensor

from default_inputs import default_inputs
from job import Job
from torch_layers import (
    Mixing,
    Table,
    controlled,
    dense,
    dropout,
    learned_graph,
    stack_channels,
    wide,
)
from torch_neighbours import Neighbours
from torch_peer import TorchPeer


class Port:
    def __init__(self, job: Job) -> None:
        self.inputs = default_inputs(job)
        self._nodes, self._model = job.spec["nodes"], job.spec["model"]
        self._dropout, self._gain = job.training["dropout"], job.readings.gain
        self._along, self._against = Mixing(job.adjacency()), Mixing(job.adjacency(reverse=True))
        self._neighbours = Neighbours(job) if self._model["neighbours"] else None

    def prepare(self, shard: Table) -> Table:
        return {
            name: x if name in ("calendar", "target") else x.flatten(-3, -2)
            for name, x in shard.items()
        }

    def derive(self, parameters: Table) -> Table:
        table = dict(parameters)
        table["head.support"] = learned_graph(
            table.pop("head.receivers"), table.pop("head.senders")
        )
        if self._neighbours:
            table["head.pairs"] = self._neighbours.scale(table["head.pairs"])
        return {**table, **stack_channels(table, "f.out"), **stack_channels(table, "decoder.out")}

    def _hops(self, x: Tensor) -> list[Tensor]:
        """x, A·x, …, Aᵏ·x, and x over the reversed graph."""
        powers = [x]
        for _ in range(self._model["hops"]):
            powers.append(self._along(powers[-1]))
        return [*powers, self._against(x)]

    def _context(self, table: Table, shard: Table) -> Tensor:
        calendar = dense(table, "context.calendar", shard["calendar"]).expand(self._nodes, -1, -1)
        nodes = table["context.nodes"][:, None].expand(-1, calendar.shape[1], -1)
        return torch.cat([nodes, calendar], -1).flatten(0, 1)

    def _encode(self, table: Table, shard: Table, context: Tensor) -> list[Tensor]:
        """H and Z at the origin, by Euler's method."""
        h, z = (dense(table, name, shard["start"]) for name in ("initial_h", "initial_z"))
        f_bias = torch.addmm(table["f.0.bias"], context, table["f.context.weight"])
        g_bias = torch.addmm(table["g.in.bias"], context, table["g.context.weight"])
        for slope in shard["slopes"]:
            inner = torch.addmm(f_bias, h, table["f.0.weight"]).relu_()
            h_rate = controlled(table, "f.out", inner, slope)
            mixed = wide(table, "outer", torch.cat(self._hops(h_rate), 1))
            inner = torch.addmm(g_bias, z, table["g.in.weight"]).relu_()
            gated = wide(table, "g.gate", inner, "tanh") * mixed
            h, z = h + h_rate, torch.addmm(z, gated, table["g.out.weight"])
        return [h, z]

    def _head(self, table: Table, inputs: list[Tensor]) -> Tensor:
        x = wide(table, "head.in", torch.cat(inputs, 1), "relu")
        message = wide(table, "head.send", x)
        by_node = message.unflatten(0, (self._nodes, -1))
        heard = self._hops(message)
        if self._neighbours:
            heard.append(self._neighbours.mix(table["head.pairs"], by_node).view_as(message))
        heard.append((table["head.support"] @ by_node.flatten(1)).view_as(message))
        x = x + wide(table, "head.receive", torch.cat(heard, 1), "relu")
        for block in range(self._model["headBlocks"]):
            inner = wide(table, f"head.{block}.in", x, "relu")
            if torch.is_grad_enabled():
                inner = dropout(inner, self._dropout)
            x = x + wide(table, f"head.{block}.out", inner)
        return x

    def _decode(self, table: Table, shard: Table, summary: Tensor) -> Tensor:
        y, states = wide(table, "decoder.start", summary), []
        drive = wide(table, "decoder.drive", summary) + table["decoder.in.bias"]
        for slope in shard["future"]:
            inner = torch.addmm(drive, y, table["decoder.in.weight"]).relu_()
            y = y + controlled(table, "decoder.out", inner, slope)
            states.append(y)
        return dense(table, "decoder.read", torch.cat(states)).view(len(states), -1).T

    def forecast(self, table: Table, shard: Table) -> Tensor:
        context = self._context(table, shard)
        state = self._encode(table, shard, context)
        summary = self._head(table, [*state, shard["features"], context])
        return shard["last"].add(self._decode(table, shard, summary), alpha=1 / self._gain)


def create(job: Job) -> TorchPeer:
    return TorchPeer(job, Port(job))
