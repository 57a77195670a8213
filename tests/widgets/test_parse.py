import re

import numpy as np
import pytest

import graphlab as gl
from graphlab.opset import attributes, schema
from graphlab.widgets.forms import parse
from graphlab.widgets.panels.history import one_line


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("3", 3),
        (" -1e-5 ", -1e-5),
        ("-inf", -np.inf),
        ("True", True),
        ("1, 2", [1, 2]),
        ("(1, 2,)", [1, 2]),
        ("[3]", [3]),
        ("[]", []),
        ("[[1. 2.]\n [3. 4.]]", [[1.0, 2.0], [3.0, 4.0]]),
    ],
)
def test_numbers_are_read_as_people_write_and_paste_them(text, value):
    assert repr(parse.numbers(text, "it")) == repr(value)


@pytest.mark.parametrize("text", ["", "[1, 2", "1]", "one", "1 + 1", "__import__('os')"])
def test_other_text_is_rejected_with_an_example(text):
    with pytest.raises(gl.EditError, match=r"Cannot read the mean: .*like 0.5"):
        parse.numbers(text, "the mean")


@pytest.mark.parametrize("text", ["?, 3, 8", "(None, 3, 8)", "[-1 3 8]", "?x3x8", "?\u00d73\u00d78"])
def test_shapes_are_read_in_any_usual_notation(text):
    assert str(attributes.partial_shape(parse.shape(text))) == "[?,3,8]"


def test_an_f32_attribute_is_shown_with_few_digits():
    assert parse.format_value([float(np.float32(1e-5)), 0.1, 2]) == "[1e-05, 0.1, 2]"


def test_every_default_in_the_schemas_survives_its_field():
    for operator in (each for kind in schema.types() for each in schema.versions(kind)):
        for name, attribute in operator.attributes.items():
            if not attribute.required:
                back = parse.attribute_value(attribute, parse.format_attribute(attribute, attribute.default))
                wanted = attributes.checked(operator, {name: attribute.default})[name]
                assert attributes.checked(operator, {name: back})[name] == pytest.approx(wanted)


def test_an_edit_of_several_lines_is_shown_on_one():
    s = gl.example()
    with s.transaction():
        s.freeze(s.nodes[8:20])
        s.remove("relu4")
    names = ", ".join(f'"{node.name}"' for node in s.nodes[8:20])
    assert one_line(str(s.history[0])) == f's.freeze({names}); s.remove("relu4")'


@pytest.mark.parametrize(
    ("text", "question"),
    [
        ("0,5", "0.5, or the list [0, 5]"),
        ("-3,2", "-3.2, or the list [-3, 2]"),
        ("[0,4, 0,5]", "[0.4, 0.5], or the list [0, 4, 0, 5]"),
        ("0,4; 1", "[0.4, 1], or the list [0, 4, 1]"),
    ],
)
def test_a_likely_decimal_comma_is_asked_about(text, question):
    with pytest.raises(gl.EditError, match=re.escape(question)):
        parse.numbers(text, "it")


@pytest.mark.parametrize("text", ["0, 5", "[0,5]", "1,2,3", "1,-1", "0.5,2", "[[1,2], [3,4]]"])
def test_a_plain_list_is_not_asked_about(text):
    assert isinstance(parse.numbers(text, "it"), list)


def test_a_channel_order_is_letters_or_indices():
    assert parse.channel_order("bgr") == parse.channel_order("2,1,0") == [2, 1, 0]
    with pytest.raises(gl.EditError, match="like BGR or 2, 1, 0"):
        parse.channel_order("blue")
