import numpy as np
import openvino.opset13 as ops
import pytest
from PIL import Image

import graphlab as gl

IMAGES, LABELS = gl.example_data(4)


def test_separate_labels_for_a_shuffled_data_loader_are_refused():
    import torch

    loader = torch.utils.data.DataLoader(torch.from_numpy(IMAGES), batch_size=2, shuffle=True)
    with pytest.raises(gl.RunError, match="shuffles"):
        gl.example().evaluate(loader, LABELS)


def test_the_verdict_says_when_numbered_folders_are_not_their_classes(tmp_path):
    for name in "2", "10":
        (tmp_path / name).mkdir()
        Image.fromarray(np.zeros((32, 32, 3), np.uint8)).save(tmp_path / name / "a.png")
    assert gl.example().evaluate(tmp_path).verdict.startswith("The subfolders '10' and '2' were taken as")


def test_statistics_are_found_by_an_outputs_name():
    statistics = gl.example().statistics(IMAGES)
    assert statistics["probabilities"] is statistics["softmax"]


def test_subfolders_with_the_names_of_the_labels_can_be_numbered_by_name(folder):
    s = gl.example()
    labels = s.metadata["model_info/labels"]
    for path in list(folder.iterdir()):
        path.rename(folder / labels.split()[int(path.name[-1])].title())
    in_sorted_order = s.evaluate(folder)
    assert in_sorted_order.score < 0.5
    assert "probably wrong" in in_sorted_order.verdict.split(". ")[0]
    by_name = s.evaluate(gl.images(folder, classes=labels))
    assert by_name.score == 1 and "probably wrong" not in by_name.verdict
    with pytest.raises(gl.RunError, match=labels.split()[0].title()):
        gl.images(folder, classes=labels.split()[1:])


def test_a_sweep_says_when_its_order_means_nothing():
    s, data = gl.example(), gl.example_data(8)
    same = s.ablate(["relu1", "relu2"], *data, edit=lambda s, node: s.rename(node, "other"))
    assert "order means nothing" in same.verdict
    assert "order means nothing" not in s.ablate(["relu1", "relu2"], data[0]).verdict


def test_statistics_say_that_arrays_are_not_converted_for_an_edited_input():
    s = gl.example()
    assert "as they are" not in s.statistics(IMAGES).verdict
    s.remove_normalization()
    assert s.statistics(IMAGES).verdict.startswith("The inputs were used as they are")
    assert "as they are" not in s.statistics(Image.new("RGB", (32, 32))).verdict


def test_an_edit_of_the_outer_session_ends_a_sweep():
    s = gl.example()
    with pytest.raises(ValueError, match="first argument"):
        s.ablate(["relu1", "relu2"], IMAGES, edit=lambda copy, node: s.replace(node, "Gelu"))
    assert len(s.history) == 1


FORMS = {
    "array": (np.array, lambda label: label),
    "ragged": (lambda y: [np.full(n % 3 + 1, k) for n, k in enumerate(y)], lambda label: label[:1]),
    "dicts": (lambda y: [{"class": (np.array([k]),)} for k in y], lambda label: label["class"][0]),
}


def add_to_labels(labels, array_of, number):
    for label in labels[:, None] if getattr(labels, "dtype", object) == np.int64 else labels:
        array_of(label)[:] += number


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("prefetch", [False, True])
def test_neither_a_metric_function_nor_a_generator_changes_the_labels_of_others(s, data, form, prefetch):
    make, array_of = FORMS[form]

    def batches():
        labels = make([0, 1, 2, 3])
        for _ in range(3):
            yield data[0][:4], labels
            add_to_labels(labels, array_of, 4)

    def metric(_, labels):
        seen.extend(array_of(label).item() for label in labels)
        add_to_labels(labels, array_of, 100)
        return 0

    seen = []
    s.remove("relu2")
    s.evaluate(batches(), metric=metric, prefetch=prefetch)
    assert seen == [start + k for start in (0, 0, 4, 4, 8, 8) for k in range(4)]


def test_a_dict_is_one_label(s, data):
    assert s.evaluate([(data[0][:1], {"k": 3})], metric=lambda _, labels: labels[0]["k"]).score == 3
    with pytest.raises(gl.RunError, match="give a list of dicts"):
        s.evaluate([(data[0][:2], {"k": [3, 4]})], metric=lambda *_: 0)


def test_labels_of_a_type_that_numpy_lacks_are_named(s, data):
    torch = pytest.importorskip("torch")
    with pytest.raises(gl.RunError, match=r"labels.*BFloat16"):
        s.evaluate(data[0][:2], torch.zeros(2, dtype=torch.bfloat16))


def test_the_verdict_says_when_a_metric_function_cannot_use_the_state_of_an_iterator(s, data):
    for name in ("relu1", "relu2", "relu3", "relu4"):
        s.replace(name, "Gelu")
        s.checkpoint(name)
    impure, pure, batches = (lambda *_: len(data)), (lambda *_: 0), [data[0][:2]]
    for report, said in [
        (s.evaluate(iter(batches), metric=impure, checkpoints=["relu1", "relu2"]), False),
        (s.evaluate(iter(batches), metric=impure, checkpoints=True), True),
        (s.evaluate(iter(batches), metric=pure, checkpoints=True), False),
        (s.ablate("relu1", iter(batches), metric=impure), True),
        (s.ablate("relu1", iter(batches), metric=pure), False),
        (s.ablate("relu1", batches, metric=impure), False),
    ]:
        assert report.verdict.startswith("The iterable was read to its end first") == said


def test_a_broken_link_to_a_class_is_named(s, folder):
    (folder / "apple").symlink_to(folder / "gone")
    with pytest.warns(gl.GraphlabWarning, match="apple' was left out"):
        assert len(gl.images(folder)) == 16


def test_the_verdict_says_when_labels_may_have_gone_to_a_fixed_input(build):
    s = build(lambda a, b: ops.add(a, ops.unsqueeze(b, [1])), a=[-1, 2], b=[-1])
    s.fix_input("b", np.float32([1]))
    x, labels = np.eye(2, dtype=np.float32), np.arange(2)
    assert s.evaluate(iter([(x, labels)])).verdict.startswith(
        "Values were taken as the input 'b', not as labels, although an edit has made it a constant."
    )
    assert s.evaluate(iter([({"a": x}, labels)])).verdict.startswith("Accuracy on 2 samples is 100")


def test_an_input_with_too_many_axes_is_named_with_its_own_shape(build):
    with pytest.raises(gl.RunError, match=r"takes float32 \[\?, 6\], and got float32 \[4, 6, 1\]"):
        build(ops.negative, x=[-1, 6]).evaluate(np.ones((4, 6, 1), np.float32))


def test_the_batch_size_that_an_error_advises_works(build):
    s, x = build(ops.non_zero, x=[4, 2]), np.eye(8, 2, dtype=np.float32)
    with pytest.raises(gl.RunError, match="Pass batch_size=4"):
        s.evaluate([x], metric=lambda *_: 1)
    assert s.evaluate([x], metric=lambda *_: 1, batch_size=4).samples == 8
