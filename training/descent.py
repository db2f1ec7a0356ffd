"""The training loop of the calculator and the editor. It resumes from its last checkpoint."""

import zlib
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from statistics import fmean
from typing import TypeVar

import torch
from torch import Tensor, nn

_WARM_UP = 0.05

Batch = TypeVar("Batch")


def learning_parameters(model: nn.Module) -> dict[str, Tensor]:
    return {name: each for name, each in model.named_parameters() if each.requires_grad}


def descend(
    model: nn.Module,
    batches: Sequence[Batch],
    loss_of: Callable[[Batch], Tensor],
    checkpoint: Path,
    *,
    learning_rate: float,
    weight_decay: float,
    checkpoint_steps: int,
    haste: Mapping[str, float] | None = None,
) -> None:
    """One pass. A checkpoint of other batches, another start or another rate is not used.

    `haste` multiplies the rate of the model's parts that it names.
    """
    start = [round(each.detach().double().sum().item(), 2) for each in model.parameters()]
    run = zlib.crc32(repr((batches, start, learning_rate)).encode())
    learning = learning_parameters(model)
    groups: defaultdict[float, list[Tensor]] = defaultdict(list)
    for name, parameter in learning.items():
        groups[(haste or {}).get(name.partition(".")[0], 1.0)].append(parameter)
    optimiser = torch.optim.AdamW(
        [{"params": each} for each in groups.values()], weight_decay=weight_decay, fused=True
    )
    done = 0
    if checkpoint.exists() and (saved := torch.load(checkpoint))["run"] == run:
        model.load_state_dict(saved["model"], strict=False)
        optimiser.load_state_dict(saved["optimiser"])
        done = saved["done"]
    model.train()
    losses = []
    for step, batch in enumerate(batches[done:], done + 1):
        torch.manual_seed(step)
        share = step / (len(batches) + 1)
        for times, group in zip(groups, optimiser.param_groups, strict=True):
            group["lr"] = times * learning_rate * min(share / _WARM_UP, 1 - share)
        loss = loss_of(batch)
        loss.backward()
        nn.utils.clip_grad_norm_(learning.values(), 1.0)
        optimiser.step()
        optimiser.zero_grad()
        losses.append(loss.item())
        if step % checkpoint_steps == 0 or step == len(batches):
            state = {"run": run, "done": step, "model": learning}
            torch.save({**state, "optimiser": optimiser.state_dict()}, f"{checkpoint}.part")
            Path(f"{checkpoint}.part").replace(checkpoint)
            print(f"Step {step} of {len(batches)}: loss {fmean(losses):.3f}", flush=True)
            losses.clear()
    model.eval()
