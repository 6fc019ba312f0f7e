"""What all races share: taking turns, and the table of results."""

import statistics
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Protocol

from lake import Lake
from measure import Cost, cpu_seconds_of


@dataclass(frozen=True)
class Goal:
    wall: float
    cpu: float | None = None


class Course(Protocol):
    """One race's data and output, and the ways of running each contender on them."""

    @property
    def lake(self) -> Lake | None: ...

    def contenders(self) -> Mapping[str, Callable[[], Cost]]: ...

    def clear(self) -> None: ...

    def check(self, contender: str) -> None:
        """Exits unless the output just written is right. Sluice's is checked first."""


def is_far_behind(name: str, costs: dict[str, list[Cost]]) -> bool:
    """Whether two runs have shown that more cannot make this the fastest peer."""
    walls = {peer: min(run.wall for run in runs)
             for peer, runs in costs.items() if peer != "Sluice"}
    return name in walls and len(costs[name]) >= 2 and walls[name] > 1.6 * min(walls.values())


def run_race(course: Course, runs: int) -> dict[str, list[Cost]]:
    """Contenders take turns, so that a slow spell of the machine falls on all of them."""
    costs: dict[str, list[Cost]] = {}
    for run in range(runs):
        for name, contender in course.contenders().items():
            if name in costs and is_far_behind(name, costs):
                continue
            course.clear()
            lake_cpu = cpu_seconds_of(course.lake.pid) if course.lake else 0
            costs.setdefault(name, []).append(contender())
            if run == 0:
                if course.lake:
                    lake_cpu = cpu_seconds_of(course.lake.pid) - lake_cpu
                    print(f"  the lake used {lake_cpu:.2f} CPU seconds to serve {name}")
                course.check(name)
    return costs


def report(title: str, goal: Goal, costs: dict[str, list[Cost]]) -> str:
    """Prints every contender, and returns the race's row of the final table."""
    best = {name: Cost(min(run.wall for run in runs), min(run.cpu for run in runs),
                       max(run.peak_mib for run in runs)) for name, runs in costs.items()}
    width = max(map(len, best))
    for name, cost in best.items():
        median = statistics.median(run.wall for run in costs[name])
        print(f"  {name:{width}} {cost.wall:6.3f} s (median {median:.3f})  {cost.cpu:6.2f} CPU s"
              f"  {cost.peak_mib:5.0f} MiB")
    ours = best.pop("Sluice")
    rival = min(best, key=lambda name: best[name].wall)
    wall_ratio = best[rival].wall / ours.wall
    cpu_ratio = min(cost.cpu for cost in best.values()) / ours.cpu
    wanted = f"{goal.wall}x" + (f", {goal.cpu}x CPU" if goal.cpu else "")
    met = wall_ratio >= goal.wall and cpu_ratio >= (goal.cpu or 0)
    figures = [f"{cost.wall:.2f} s, {cost.cpu:.2f} s, {cost.peak_mib:.0f} MiB"
               for cost in (ours, best[rival])]
    return (f"| {title} | {figures[0]} | {rival.partition(' (')[0]} | {figures[1]} "
            f"| {wall_ratio:.2f}x | {cpu_ratio:.2f}x | {wanted}{'' if met else ' (missed)'} |")
