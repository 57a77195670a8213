"""The calls to NNCF, which does all calibration and compression. It is an optional dependency."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from importlib.util import find_spec
from typing import Any

import numpy as np
import openvino as ov

from graphlab.errors import EditRejected, GraphlabError, plain_reason
from graphlab.runtime.progress import Progress


@contextmanager
def _nncf() -> Iterator[Any]:
    if find_spec("nncf") is None:
        raise EditRejected('NNCF is not installed. In graphlab\'s folder, run: pip install ".[nncf]"')
    try:
        import nncf
    except (AttributeError, ImportError) as error:
        raise EditRejected(_does_not_import(error), code="nncf") from error
    import rich

    # graphlab reports the progress. NNCF's bars, which rich draws, would leave widgets in the notebook.
    logger, console = logging.getLogger("nncf"), rich.get_console()
    level, settings = logger.level, (console.quiet, console.is_jupyter)
    logger.setLevel(max(level, logging.WARNING))
    console.quiet, console.is_jupyter = True, False
    try:
        yield nncf
    except GraphlabError:
        raise
    except Exception as error:  # NNCF's errors have no common parent.
        raise EditRejected(f"NNCF failed: {plain_reason(error)[:600]}", code="nncf") from error
    finally:
        logger.setLevel(level)
        console.quiet, console.is_jupyter = settings


def _does_not_import(error: Exception) -> str:
    """NNCF does not declare which OpenVINO it needs, so pip may install one that is too new."""
    release = ov.__version__.partition("-")[0]
    wanted = "nncf<3" if release.startswith("2025.") else "nncf"
    return (
        f"NNCF does not import beside OpenVINO {release} ({plain_reason(error)[:200]}). "
        f'Run: pip install --upgrade "{wanted}"'
    )


def quantize(
    model: ov.Model,
    samples: Sequence[list[np.ndarray]],
    ignored: list[str],
    options: Mapping[str, Any],
    progress: Progress,
) -> ov.Model:
    def inputs(number: int) -> list[np.ndarray]:
        progress(0.1 + 0.8 * number / len(samples), "Calibrating")
        return samples[number]

    with _nncf() as nncf:
        scope = nncf.IgnoredScope(names=ignored, validate=False)
        dataset = nncf.Dataset(range(len(samples)), inputs)
        enums = {
            "model_type": nncf.ModelType,
            "preset": nncf.QuantizationPreset,
            "target_device": nncf.TargetDevice,
        }
        options = {
            key: enums[key](value) if key in enums and value else value for key, value in options.items()
        }
        return nncf.quantize(model, dataset, subset_size=len(samples), ignored_scope=scope, **options)


def compress_weights(model: ov.Model, precision: str, ignored: list[str], group_size: int | None) -> ov.Model:
    with _nncf() as nncf:
        options = {"mode": nncf.CompressWeightsMode.INT8_ASYM}
        if precision == "int4":
            # By default NNCF keeps the last layer in INT8, and fails if groups do not divide a width.
            advanced = nncf.AdvancedCompressionParameters(
                group_size_fallback_mode=nncf.GroupSizeFallbackMode.ADJUST
            )
            mode = nncf.CompressWeightsMode.INT4_ASYM
            options = {
                "mode": mode,
                "all_layers": True,
                "group_size": group_size,
                "advanced_parameters": advanced,
            }
        return nncf.compress_weights(
            model, ignored_scope=nncf.IgnoredScope(names=ignored, validate=False), **options
        )
