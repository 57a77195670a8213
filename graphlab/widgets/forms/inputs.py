"""The fields that say which inputs a model gets and how images are read, and the form that runs it."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from graphlab.errors import RunError
from graphlab.runtime.inputs.images import Images, images
from graphlab.runtime.inputs.pixel_format import Overrides, pixel_format
from graphlab.runtime.inputs.validate import ports
from graphlab.runtime.model import RunnableModel
from graphlab.session import Session
from graphlab.widgets.forms import parse
from graphlab.widgets.forms.edit import Form, path_field
from graphlab.widgets.vdom import Element, Values, choice_field, muted, tag, text_field

SUFFIXES = (".png", ".jpg", ".jpeg", ".npy")
_EXAMPLES = {"range": "0, 255", "mean": "0.485, 0.456, 0.406", "std": "0.229, 0.224, 0.225"}


def image_fields(typed: Values, model: RunnableModel | None = None) -> list[Any]:
    """The arguments of `gl.images`. With `model`, the empty fields show what its first image input gets."""
    takes_images = [port for port in ports(model.graph) if port.channel_axis] if model else []
    if model and not takes_images:
        return []
    found = pixel_format(model, takes_images[0].parameter) if model else None
    orders = {"": f"Automatic: {found.order}" if found else "Automatic", "RGB": "RGB", "BGR": "BGR"}
    ends = "{:g}, {:g}".format(*found.range) if found else "automatic, or as in 0, 1"
    return [
        choice_field("order", "Channel order", orders, typed.get("order", "")),
        text_field("range", "Pixel range", typed.get("range", ""), hint=ends),
        text_field("mean", "Image mean", typed.get("mean", ""), hint="optional"),
        text_field("std", "Image std", typed.get("std", ""), hint="optional"),
    ]


def options(*fields: Any) -> Element:
    """Fields that are hidden until the user asks for them."""
    return tag("details", tag("summary", "Options"), tag("div", fields, style="fields"))


def with_overrides(given: Any, values: Values) -> Any:
    """The inputs, with what the `image_fields` say applied to the images among them."""
    overrides = {
        name: parse.numbers(values[name], f"the {name}", example, integers=name == "range")
        for name, example in _EXAMPLES.items()
        if values.get(name, "").strip()
    }
    overrides |= {"order": values["order"]} if values.get("order") else {}
    if not overrides:
        return given
    items = given if isinstance(given, list) else [given]
    if not any(map(_is_image, items)):
        raise RunError("The channel order, range, mean and std are for images. Give one, or clear them.")
    read = [images(item, **overrides) if _is_image(item) else item for item in items]
    return read if isinstance(given, list) else read[0]


def _is_image(item: Any) -> bool:
    if isinstance(item, str | Path):
        return Path(item).suffix.lower() not in (".npz", ".npy")
    return isinstance(item, Images)


def _last_typed(session: Session) -> Values:
    """The fields that repeat the last run, if that was on one image file."""
    runtime = session._runtime
    last = runtime.last_run
    if last is None or len(last.feed) > 1 or not last.images:
        return {}
    [(name, given)] = last.images.items()
    if len(given) > 1 or not isinstance(given.sources[0], Path):
        return {}
    # Overrides describe the input as it was, so they are not repeated after a normalization edit.
    current = name in runtime.origins and given.overrides.converters == runtime.origins[name].converters
    order, ends, stage, _ = given.overrides if current else Overrides()
    numbers: dict[str, Any] = {"range": ends} | ({"mean": stage.mean, "std": stage.std} if stage else {})
    typed = {key: ", ".join(f"{x:g}" for x in each) for key, each in numbers.items() if each is not None}
    return typed | {"path": str(given.sources[0]), "order": order or ""}


def run(session: Session, done: Callable[[], None]) -> Form:
    def submit(values: Values) -> None:
        session.run(with_overrides(parse.inputs(values["path"]), values))
        done()

    typed = _last_typed(session)
    overrides = image_fields(typed, session._runtime)
    fields = [
        path_field("path", "File", *SUFFIXES, hint="random values", default=typed.get("path", "")),
        overrides and [muted("The values that the input gets for an image:"), overrides],
    ]
    about = "An image or a .npy file. For several inputs, one each, separated by semicolons."
    return Form("Run on a file", "Run", fields, submit, about, "Running the model")
