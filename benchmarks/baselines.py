"""Our kernels beside plain numba ones, on one scene within float64's reach, and at their peak rate."""

import os
import time
from contextlib import closing
from decimal import Decimal
from pathlib import Path
from statistics import median

import click
import numpy as np
from scenes import load

from fractalview.engine import Processors, Renderer
from fractalview.progress import finish
from fractalview.scene import Formula, Scene, Size, View

# Just inside the bulb of period 3, where no pixel escapes and none settles in time to be proven interior.
ENDLESS = Scene(View(Decimal("-0.0563215"), Decimal("-0.8090235"), Decimal("1e5")), iterations=10_000)
# Inside a Siegel disc, where orbits turn for ever.
ENDLESS_JULIA = Scene(
    View(Decimal("-0.368684"), Decimal("-0.337745"), Decimal(200)),
    Formula(julia=(Decimal("-0.3905408702184"), Decimal("-0.586787907346969"))),
    iterations=10_000,
)


def escape_time(c, limit):
    z = 0j
    for n in range(limit):
        z = z * z + c
        if z.real * z.real + z.imag * z.imag > 4096:
            return n
    return limit


def plain_seconds(scene, size, backend):
    """A scalar loop on one core, or a grid-stride kernel on points that are already on the device."""
    from numba import cuda, njit

    rows, columns = np.mgrid[: size.height, : size.width] + 0.5
    offsets = (columns - size.width / 2 + 1j * (size.height / 2 - rows)).ravel()
    points = complex(scene.view.re, scene.view.im) + offsets * float(scene.view.height) / size.height
    counts, count = np.zeros(points.size, np.int32), njit(escape_time)

    @njit
    def loop(points, counts, limit):
        for index in range(points.size):
            counts[index] = count(points[index], limit)

    def kernel(points, counts, limit):
        for index in range(cuda.grid(1), points.size, cuda.gridsize(1)):
            counts[index] = count(points[index], limit)

    if backend == "gpu":
        points, counts, loop = cuda.to_device(points), cuda.to_device(counts), cuda.jit(kernel)[4096, 256]

    def run(limit):
        start = time.perf_counter()
        loop(points, counts, limit)
        if backend == "gpu":
            cuda.synchronize()
        return time.perf_counter() - start

    run(1)
    return min(run(scene.iterations) for _ in range(2))


def our_seconds(scene, size, backend, threads=1, stages=("orbit", "table", "pixels")):
    with closing(Processors(threads)) as processors:
        renderer, times = Renderer(processors), []
        for _ in range(8):
            renderer.forget()
            seconds = finish(renderer.field(scene, size, backend)).seconds
            times.append(sum(seconds[stage] for stage in stages))
        return median(times[1:])


@click.command(help=__doc__)
@click.argument("path", type=click.Path(exists=True, path_type=Path))
@click.option("--backend", default="cpu")
def main(path, backend):
    scene, size = load(path), Size(3840, 2160) if backend == "gpu" else Size(1280, 720)
    plain, ours = plain_seconds(scene, size, backend), our_seconds(scene, size, backend)
    print(f"plain {1e3 * plain:.1f} ms, ours {1e3 * ours:.2f} ms: {plain / ours:.1f} times")
    print(f"without orbit and table: {plain / our_seconds(scene, size, backend, stages=['pixels']):.1f} times")
    if backend == "cpu":
        print(f"two threads: {ours / our_seconds(scene, size, backend, threads=2):.2f} times one")
    os.environ["FRACTALVIEW_PRECISION"] = "double"
    for name, endless in ("Mandelbrot", ENDLESS), ("Julia", ENDLESS_JULIA):
        with closing(Processors()) as processors:
            assert finish(Renderer(processors).render(endless, size, backend)).undecided == 1
        rate = size.pixels * endless.iterations / our_seconds(endless, size, backend)
        print(f"{name} in float64, no pixel escaping: {rate / 1e9:.1f} billion steps a second")


if __name__ == "__main__":
    main()
