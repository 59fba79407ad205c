"""The time of each stage on some scenes, and the longest slice, which is how long a cancel can wait.

A scene is a .fractal file, or JSON with re, im, zoom, iterations, formula, power and perhaps julia.
"""

import json
import time
from contextlib import closing
from decimal import Decimal
from pathlib import Path
from statistics import median

import click

from fractalview.cli.render import parse_size
from fractalview.engine import Processors, Renderer
from fractalview.formats import read_scene
from fractalview.progress import finish
from fractalview.scene import Formula, Scene, View


def load(path):
    if path.suffix != ".json":
        return read_scene(path)
    facts = json.loads(path.read_text())
    seed = tuple(map(Decimal, facts["julia"])) if "julia" in facts else None
    view = View(*(Decimal(facts[name]) for name in ("re", "im", "zoom")))
    return Scene(view, Formula(facts["formula"], facts["power"], seed), facts["iterations"])


def longest_slice(work):
    longest, last = 0.0, time.perf_counter()
    for _ in work:
        longest, last = max(longest, time.perf_counter() - last), time.perf_counter()
    return longest


@click.command(help=__doc__)
@click.argument("paths", nargs=-1, type=click.Path(exists=True, path_type=Path))
@click.option("--backend", default="cpu")
@click.option("--threads", type=int)
@click.option("--size", type=parse_size, default="1280x720")
@click.option("--gradients", is_flag=True, help="Carry the derivative.")
@click.option("--runs", default=3, help="Each time is the median of these, from a new orbit each.")
def main(paths, backend, threads, size, gradients, runs):
    with closing(Processors(threads)) as processors:
        renderer = Renderer(processors)
        print(f"{processors.name(backend)}; milliseconds\n{'':22}    orbit    table   pixels    slice")

        def afresh(scene):
            renderer.forget()
            return renderer.field(scene, size, backend, gradients)

        for path in paths:
            scene = load(path)
            precision = finish(afresh(scene)).precision  # compiles
            times = [finish(afresh(scene)).seconds for _ in range(runs)]
            stages = [median(each[stage] for each in times) for stage in ("orbit", "table", "pixels")]
            columns = "".join(f"{1e3 * seconds:9.2f}" for seconds in (*stages, longest_slice(afresh(scene))))
            print(f"{path.stem:22}{columns}  {precision}", flush=True)


if __name__ == "__main__":
    main()
