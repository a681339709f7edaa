"""Forestall's soft actor-critic in PyTorch, fed recorded steps. Prints its steps a second."""

import copy
import json
import math
import sys
import time
from types import SimpleNamespace

import numpy as np
import torch
from torch import nn

given = SimpleNamespace(**json.loads(sys.argv[2]))
torch.set_num_threads(given.threads)
torch.set_flush_denormal(True)
most, width, size = given.mostActions, given.width, given.batchSize

recording = torch.from_numpy(np.fromfile(sys.argv[1], np.float32)).view(-1, most * (width + 1) + 3)
features = recording[:, : most * width].reshape(-1, most, width).contiguous()
priors = recording[:, most * width : -3].contiguous()
counts = recording[:, -3].long()
rewards, discounts = recording[:, -2].clone(), recording[:, -1].clone()
rewards /= rewards.abs().sum() / (1 - discounts).sum()
offered = torch.arange(most) < counts[:, None]
behaviour = priors.softmax(1)
taken = torch.multinomial(behaviour, 1)
count_list = counts.tolist()


def network():
    sizes = [width, *given.hidden]
    layers = [part for pair in zip(sizes, sizes[1:]) for part in (nn.Linear(*pair), nn.ReLU())]
    return nn.Sequential(*layers, nn.Linear(sizes[-1], 2))


actor, critics = network(), nn.ModuleList([network(), network()])
targets = copy.deepcopy(critics).requires_grad_(False)
averaged = [weights.detach().clone() for weights in actor.parameters()]
log_temperature = torch.tensor(math.log(given.firstTemperature), requires_grad=True)
optimiser = torch.optim.Adam(
    [
        dict(params=[*actor.parameters(), *critics.parameters()], lr=given.learningRate),
        dict(params=[log_temperature], lr=given.temperatureRate),
    ],
    fused=True,
)


class Batch:
    """Only the rows of actions on offer go through a network, as in Forestall."""

    def __init__(self, steps):
        self.places = offered[steps].view(-1).nonzero().squeeze(1)
        self.rows = features[steps].view(-1, width)[self.places]
        self.prior, self.behaviour = priors[steps], behaviour[steps]

    def score(self, model):
        outputs = torch.zeros(size * most, 2).index_copy(0, self.places, model(self.rows))
        return outputs.view(size, most, 2)

    def policy(self):
        logs = (self.score(actor)[..., 0] + self.prior).log_softmax(1)
        return logs.exp(), logs

    def values(self, critic):
        outputs = self.score(critic)
        advantages = outputs[..., 0]
        return outputs[:, :1, 1] + advantages - (self.behaviour * advantages).sum(1, keepdim=True)


@torch.no_grad()
def act(step):
    count = count_list[step]
    chances = (actor(features[step, :count])[:, 0] + priors[step, :count]).softmax(0)
    behaviour[step, :count] = chances
    taken[step] = torch.multinomial(chances, 1)


def update(number):
    steps = torch.randint(len(rewards) - given.returnSteps, (size,))
    now, later = Batch(steps), Batch(steps + given.returnSteps)
    with torch.no_grad():
        temperature = log_temperature.exp()
        stretch = steps[:, None] + torch.arange(given.returnSteps)
        fading = discounts[stretch].cumprod(1)
        earned = rewards[steps] + (fading[:, :-1] * rewards[stretch[:, 1:]]).sum(1)
        chances, logs = later.policy()
        values = torch.minimum(*map(later.values, targets)) - temperature * (logs - later.prior)
        goal = earned + fading[:, -1] * (chances * values).sum(1)

    twins = [now.values(critic) for critic in critics]
    loss = sum((twin.gather(1, taken[steps]).squeeze(1) - goal).square().mean() / 2 for twin in twins)
    chances, logs = now.policy()
    costs = temperature * (logs - now.prior) - torch.minimum(*twins).detach()
    loss = loss + (chances * costs).sum(1).mean()
    with torch.no_grad():
        aim = given.entropyShares[0] * -(now.prior.exp() * now.prior).sum(1).mean()
        log_temperature_slope = -(chances * logs).sum(1).mean() - aim
    optimiser.zero_grad()
    loss.backward()
    log_temperature.grad = log_temperature_slope
    optimiser.step()

    with torch.no_grad():
        torch._foreach_lerp_(averaged, list(actor.parameters()), 0.01)
        if number % given.targetEvery == 0:
            pairs = list(targets.parameters()), list(critics.parameters())
            torch._foreach_lerp_(*pairs, given.targetShare)


def practise(seconds):
    clock = time.process_time if given.threads == 1 else time.perf_counter
    began, updates = clock(), 0
    while clock() < began + seconds:
        for step in range(given.stepsPerUpdate):
            act((updates * given.stepsPerUpdate + step) % len(rewards))
        updates += 1
        update(updates)
    return updates * given.stepsPerUpdate / (clock() - began)


practise(0.5)
print(practise(given.seconds))
