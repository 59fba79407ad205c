"""One picture to one file, a band at a time."""

from contextlib import closing
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import BinaryIO, NamedTuple

from fractalview.atomic import replacing, require_disk_space
from fractalview.engine import Band, Renderer
from fractalview.engine.stopwatch import STAGES, timed
from fractalview.export.conveyor import Conveyor
from fractalview.export.crew import Crew, LocalCrew, Order, band_rows, next_band
from fractalview.export.kinds import JPEG, NPZ, PNG, TIFF, Header, Kind, check_export
from fractalview.progress import Progress, Work, part_of
from fractalview.scene import RAW, USUAL_SAMPLES, Scene, Size

# Modules with `encode` and `write`. Only the one in use is imported: each brings a library that is slow to load.
WRITERS = {PNG: "png", TIFF: "tiff", JPEG: "jpeg", NPZ: "npz"}


class Exported(NamedTuple):
    scene: Scene  # as the file holds it
    backend: str
    precision: str
    undecided: float  # the share of pixels that reached the limit without proving to be interior
    seconds: dict[str, float]


def export_image(
    renderer: Renderer,
    scene: Scene,
    size: Size,
    path: Path | str,
    backend: str = "auto",
    samples: int = USUAL_SAMPLES,
    bits: int = 8,
    dpi: float | None = None,
    crew: Crew | None = None,
) -> Work[Exported]:
    """The extension picks the format. The file is opened first, so a bad path costs no rendering."""
    path, seconds = Path(path), dict.fromkeys((*STAGES, "write"), 0.0)
    kind = check_export(path, size, bits, dpi)

    def work() -> Work[Exported]:
        with replacing(path) as file:
            if kind is NPZ:
                require_disk_space(path, 8 * size.pixels)
            survey = yield from renderer.survey(scene, size, backend)
            header = Header(survey.resolve(scene), size, RAW if kind is NPZ else bits, dpi)
            threads = renderer.processors.cpu.workers
            last = yield from _stream(crew or LocalCrew(renderer, backend), file, kind, header, samples, threads)
        return Exported(header.scene, last.backend, last.precision, survey.undecided, seconds)

    return (yield from timed(work(), seconds))


def _conveyor(file: BinaryIO, kind: Kind, header: Header, threads: int) -> Conveyor:
    writer = import_module(f"{__package__}.{WRITERS[kind]}")
    return Conveyor(partial(writer.encode, header), partial(writer.write, file, header), threads)


def _stream(crew: Crew, file: BinaryIO, kind: Kind, header: Header, samples: int, threads: int) -> Work[Band]:
    size, strip_rows = header.size, header.strip_rows
    orders = [Order(header.scene, size, rows, samples, header.bits) for rows in band_rows(crew, size, strip_rows)]
    yield Progress("write", 0.0)
    with closing(_conveyor(file, kind, header, threads)) as conveyor, closing(crew.bands(orders)) as bands:
        for rows in (order.rows for order in orders):
            yield Progress("memory", rows.start / size.height)
            band = yield from part_of(next_band(bands), rows.start / size.height, len(rows) / size.height)
            for top in range(0, len(rows), strip_rows):
                yield from conveyor.add(band.pixels[top : top + strip_rows].copy(), rows.stop / size.height)
        yield from conveyor.drain()
    return band
