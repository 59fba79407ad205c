"""What `fractalview bench` measures, as lines of a table while it runs and as one object at the end."""

import platform
from collections.abc import Callable, Iterable
from dataclasses import asdict
from importlib import metadata
from statistics import median
from typing import Any

from fractalview import __version__
from fractalview.bench.ladder import whole_ladder
from fractalview.bench.orbit_step import SIZES, step_seconds
from fractalview.bench.suite import ENDLESS, REPORTED_STAGES, Suite
from fractalview.bench.video import compare, flight_to
from fractalview.engine import Processors
from fractalview.scene import Scene, Size


class Report:
    def __init__(self, processors: Processors, size: Size, say: Callable[[str], None]) -> None:
        self._processors, self._size, self._say = processors, size, say
        error = processors.gpu_error()
        gpus = {gpu.adapter.key: gpu.adapter.name for gpu in processors.gpus(software=False) if not gpu.error}
        default = None if error else processors.default_key()
        hardware = {"cpu": processors.name("cpu"), "gpu": default and gpus[default], "gpus": gpus}
        software = {"fractalview": __version__, "Python": platform.python_version()}
        software |= {package: metadata.version(package) for package in ("numpy", "numba")}
        self.facts: dict[str, Any] = {"hardware": hardware, "software": software, "size": size}
        say(f"CPU: {hardware['cpu']}")
        say(f"GPU: {f'none. {error.reason}' if error else hardware['gpu']}")
        for key, name in gpus.items():
            if default and key != default:
                say(f"Also on the ladder: {name}")
        say(", ".join(f"{package} {version}" for package, version in software.items()))

    def add_ladder(self, name: str, scene: Scene) -> None:
        ladder = whole_ladder(self._processors, name, scene, self._size)
        self._say("\n".join(["", f"The ladder: {ladder.heading}", *ladder.notes]))
        self._say(f"{'':28}{'ms':>12}{'x scalar':>11}")
        rungs = []
        for rung, result in ladder.results.items():
            assert result
            speed_up = ladder.speed_up(rung)
            ratio = "-" if speed_up is None else f"{speed_up:,.{3 if speed_up < 1 else 1}f}"
            self._say(f"{rung.title:28}{_milliseconds(result.seconds):>12}{ratio:>11}  {result.remarks}")
            rungs.append({"rung": rung.key, "backend": rung.backend, "speed_up": speed_up} | asdict(result))
        facts = {"view": ladder.view, "iterations": ladder.iterations, "notes": ladder.notes, "rungs": rungs}
        self.facts["ladder"] = facts

    def add_scenes(self, suite: Suite, scenes: Iterable[tuple[str, Scene]], backends: list[str]) -> None:
        self._say(f"\nScenes: {self._method(suite)}, in milliseconds")
        self._say(f"{'':22}{'zoom':>10}{'':14}{''.join(f'{column:>11}' for column in (*REPORTED_STAGES, 'slice'))}")
        self.facts |= {"runs": suite.runs, "gradients": suite.gradients, "scenes": []}
        for name, scene in scenes:
            for backend in backends:
                each = suite.measure(name, scene, backend)
                times = "".join(f"{_milliseconds(time):>11}" for time in (*each.seconds.values(), each.longest_slice))
                self._say(f"{name:22}{each.zoom:>10}  {backend.upper()} {each.precision} {times}")
                self.facts["scenes"].append(asdict(each))

    def add_peak(self, suite: Suite, backends: list[str]) -> None:
        self._say(f"\nWhere no pixel escapes: {self._method(suite)}, in billions of steps a second")
        self.facts["peak"] = []
        for name, scene in ENDLESS.items():
            for backend in backends:
                each = suite.measure(name, scene, backend)
                rate = suite.peak_rate(each)
                self._say(f"{name:34}{backend.upper()} {each.precision} {rate / 1e9:11,.1f}")
                self.facts["peak"].append(asdict(each) | {"steps_a_second": rate})

    def add_orbit(self, runs: int) -> None:
        self._say(f"\nA step of a reference orbit: the median of {runs} runs on one thread, in microseconds")
        self.facts["orbit"] = []
        for bits in SIZES:
            seconds = median(step_seconds(bits) for _ in range(runs))
            self._say(f"{bits:7,} bits {seconds * 1e6:11,.3f}")
            self.facts["orbit"].append({"bits": bits, "seconds": seconds})

    def add_video(self, name: str, scene: Scene, backends: list[str], doublings: int | None, seconds: float) -> None:
        flight = flight_to(scene, doublings, seconds)
        self._say(f"\nVideo: {flight.frames} frames of {self._size.width}x{self._size.height} to {name}, not encoded")
        self.facts["video"] = []
        for backend in backends:
            each = compare(self._processors, flight, self._size, backend)
            self._say(
                f"{backend.upper()}: {each.total:,.1f} s from {each.source_images} source images,"
                f" and {each.one_by_one:,.1f} s one by one."
                f" They agree to {each.median_decibels:.1f} dB, and at worst {each.least_decibels:.1f}."
            )
            self.facts["video"].append(asdict(each) | {"total": each.total})

    def _method(self, suite: Suite) -> str:
        derivative = ", with the derivative" if suite.gradients else ""
        return f"{self._size.width}x{self._size.height}{derivative}, median of {suite.runs}"


def _milliseconds(seconds: float | None) -> str:
    return "-" if seconds is None else f"{1e3 * seconds:,.2f}"
