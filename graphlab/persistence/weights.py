"""One file of weights that several models and arrays share, and in which equal bytes are stored once."""

import hashlib
import re
import tempfile
import zlib
from collections.abc import Callable, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np
import openvino as ov

from graphlab.edits.calls import LazyModel
from graphlab.errors import ExportError, plain_reason
from graphlab.formats.ir.export import serialize, upgrade, write_checked
from graphlab.formats.load.error_messages import FormatError
from graphlab.graph.infinite_attributes import read_ir
from graphlab.graph.metadata import write_header
from graphlab.normalization.input.data_path import CHANNEL_AXIS_KEY
from graphlab.persistence import joined_ir

_SPAN = re.compile(r'(<data [^<>]*?\boffset=")(\d+)(" size=")(\d+)"')
_ALIGNMENT = 64


class StoredModel(LazyModel):
    """The XML of a version 11 IR, with the weights that its offsets refer to."""

    def __init__(
        self,
        xml: str,
        ir_version: int | None,
        channel_axes: dict[str, str],
        weights: ov.Tensor,
        core: ov.Core,
    ) -> None:
        self.xml, self.ir_version, self.weights, self._core = xml, ir_version, weights, core
        self.channel_axes = channel_axes
        """The `rt_info` that marks each added normalization, by node name. An IR does not store it."""

    def new(self) -> ov.Model:
        return self._completed(self._read(self.xml))

    @classmethod
    def new_of_each(cls, models: Sequence["StoredModel"]) -> list[ov.Model]:
        """OpenVINO takes milliseconds to start reading an IR, so those with the same weights become one."""
        made: dict[StoredModel, ov.Model] = {}
        for _, same in groupby(models, lambda model: id(model.weights)):
            group = [model for model in same if joined_ir.can_join(model.xml)]
            if len(group) > 1:
                whole = group[0]._read(joined_ir.join([model.xml for model in group]))
                made.update(zip(group, joined_ir.split(whole, len(group)), strict=True))
        return [model._completed(made[model]) if model in made else model.new() for model in models]

    def _read(self, xml: str) -> ov.Model:
        try:
            return read_ir(self._core, xml.encode(), self.weights)
        except (RuntimeError, ValueError) as error:
            advice = ". Pass its library as extensions=" if "unsupported opset" in str(error) else ""
            if re.search(r"unsupported opset: opset\d|Opset opset\d+ doesn't contain", str(error)):
                advice = ". It was saved with a newer OpenVINO. Upgrade OpenVINO"
            raise FormatError(f"a model in it cannot be read: {plain_reason(error)}{advice}") from error

    def _completed(self, model: ov.Model) -> ov.Model:
        for op in model.get_ops() if self.channel_axes else ():
            if (axis := self.channel_axes.get(op.get_friendly_name())) is not None:
                op.set_rt_info(str(axis), CHANNEL_AXIS_KEY)
        return with_ir_version(model, self.ir_version)


def with_ir_version(model: ov.Model, ir_version: object) -> ov.Model:
    """Give a model that was stored as version 11 the version of its source, or none if that was not an IR."""
    write_header(
        model, model.get_friendly_name(), 10 if ir_version == 10 else None if ir_version is None else 11
    )
    return model


class WeightsWriter:
    def __init__(self, write: Callable[[Any], object], scratch: Path, extensions: Sequence[Any]) -> None:
        """`scratch` is a folder with room for the weights of one model."""
        self.size = self.checksum = 0
        self._write, self._scratch, self._extensions = write, scratch, extensions
        self._offsets: dict[bytes, int] = {}

    def add_bytes(self, data: np.ndarray) -> int:
        """The offset of these bytes."""
        key = hashlib.sha256(data.data).digest()
        if key not in self._offsets:
            padding = bytes(-self.size % (_ALIGNMENT if data.size >= _ALIGNMENT else 8))
            self._offsets[key] = self.size + len(padding)
            for part in (padding, data.data):
                self._write(part)
                self.size, self.checksum = self.size + len(part), zlib.crc32(part, self.checksum)
        return self._offsets[key]

    def add_model(self, model: ov.Model | LazyModel, *, read_back: bool = False) -> dict[str, Any]:
        """The model's `xml`, with offsets into this file, and what XML leaves out. Raises `ExportError`."""
        if isinstance(model, StoredModel):
            text = self._relocate(model.xml, model.weights.data)
            return {"xml": text, "ir_version": model.ir_version, "channel_axes": model.channel_axes}
        copy = model.clone() if isinstance(model, ov.Model) else model.new()
        # OpenVINO's reader would optimize a version 10 model.
        version = 10 if upgrade(copy) else 11 if copy.has_rt_info("version") else None
        with tempfile.TemporaryDirectory(dir=self._scratch) as folder:
            xml, file = Path(folder, "model.xml"), Path(folder, "model.bin")
            if not read_back:
                try:
                    serialize(copy, xml, file)
                except RuntimeError as error:
                    raise ExportError(f"OpenVINO cannot write it: {plain_reason(error)}") from error
            elif problem := write_checked(copy, xml, self._extensions):
                raise ExportError(problem)
            large = file.stat().st_size > 1 << 20
            weights = np.memmap(file, np.uint8, "r") if large else np.fromfile(file, np.uint8)
            text = self._relocate(xml.read_text(encoding="utf-8"), weights)
            del weights  # Windows cannot delete a file that is mapped.
        axes = {
            op.get_friendly_name(): str(op.get_rt_info()[CHANNEL_AXIS_KEY].value)
            for op in copy.get_ordered_ops()
            if CHANNEL_AXIS_KEY in op.get_rt_info()
        }
        return {"xml": text, "ir_version": version, "channel_axes": axes}

    def _relocate(self, xml: str, weights: np.ndarray) -> str:
        offsets: dict[tuple[int, int], int] = {}

        def relocated(span: re.Match[str]) -> str:
            start, size = int(span[2]), int(span[4])
            if (start, size) not in offsets:
                offsets[start, size] = self.add_bytes(weights[start : start + size])
            return f'{span[1]}{offsets[start, size]}{span[3]}{size}"'

        return _SPAN.sub(relocated, xml)
