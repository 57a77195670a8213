import tracemalloc

import numpy as np
import openvino.opset13 as ops
import pytest

import graphlab as gl

pytestmark = pytest.mark.filterwarnings("ignore::graphlab.GraphlabWarning")


def slices(array, size=10):
    return [array[start : start + size] for start in range(0, len(array), size)]


def saved(path, save, *arrays, **named):
    save(path, *arrays, **named)
    return path


KINDS = {
    "arrays": lambda x, y, _: (x, y),
    "a pair": lambda x, y, _: ((x, y),),
    "a dict": lambda x, y, _: ({"image": x}, y.tolist()),
    "a list of one input": lambda x, y, _: ([x], y),
    "float64 and column labels": lambda x, y, _: (x.astype(np.float64), y[:, None].astype(float)),
    "one-hot labels": lambda x, y, _: (x, np.eye(8)[y]),
    "batches": lambda x, y, _: (slices(x), y),
    "two batches": lambda x, y, _: (slices(x, 22), y),
    "pairs": lambda x, y, _: (list(zip(slices(x), slices(y), strict=True)),),
    "an iterator": lambda x, y, _: (zip(slices(x), slices(y), strict=True),),
    "single samples": lambda x, y, _: (list(zip(x, y.tolist(), strict=True)),),
    "dicts": lambda x, y, _: ({"image": a, "labels": b} for a, b in zip(slices(x), slices(y), strict=True)),
    "npz by name": lambda x, y, at: (saved(at / "d.npz", np.savez_compressed, image=x, labels=y),),
    "npz of x and y": lambda x, y, at: (str(saved(at / "d.npz", np.savez, x=np.asfortranarray(x), y=y)),),
    "npz in order": lambda x, y, at: (saved(at / "d.npz", np.savez, x, y),),
    "npy": lambda x, y, at: (saved(at / "d.npy", np.save, x), y),
}


@pytest.fixture(scope="module")
def harmed(data, infer):
    s = gl.example()
    s.remove("relu1")
    return s, (infer(s.to_openvino(), data[0])[0].argmax(1) == data[1]).mean()


@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_of_inputs_gives_the_same_score(kind, harmed, data, tmp_path):
    s, accuracy = harmed
    arguments = KINDS[kind](*data, tmp_path)
    evaluation = s.evaluate(*(arguments if isinstance(arguments, tuple) else [arguments]), batch_size=16)
    assert (evaluation.score, evaluation.samples) == (accuracy, 44)


def test_a_shuffled_data_loader_is_compared_sample_by_sample(harmed, data):
    torch = pytest.importorskip("torch")
    s, accuracy = harmed
    dataset = torch.utils.data.TensorDataset(*map(torch.from_numpy, data))
    loader = torch.utils.data.DataLoader(dataset, 10, shuffle=True)
    assert s.evaluate(loader).score == s.evaluate(dataset).score == accuracy
    assert s.evaluate(loader, metric="sqnr").score == pytest.approx(s.evaluate(data[0]).score, 1e-5)
    shuffled = s.ablate("relu2", loader, metric="sqnr")["relu2"]
    assert shuffled == pytest.approx(s.ablate("relu2", data[0])["relu2"], 1e-5)


@pytest.mark.parametrize("batch", [1, 8, (2, 5)])
def test_batches_are_split_and_filled_to_fit_the_model(batch, harmed, data):
    model = harmed[0].to_openvino()
    model.reshape([batch, 3, 32, 32])
    s = gl.load(model)
    assert s.evaluate(*data).score == s.evaluate(slices(data[0], 11), data[1]).score == harmed[1]


def test_inputs_without_a_batch_axis_are_shared_or_stacked(build):
    def network(x, scale, table):
        return ops.matmul(ops.multiply(x, scale), table, False, False)

    s = build(network, x=[1, 3], scale=[], table=[3, 2])
    x, table = np.random.default_rng(0).standard_normal((2, 3, 3), np.float32)
    assert s.evaluate([x, -2.0, table[:, :2]], (-2 * x @ table[:, :2]).argmax(1)).score == 1
    assert build(ops.negative, x=[3]).evaluate(x, x.argmin(1)).score == 1


def test_a_folder_is_labelled_by_its_subfolders(harmed, data, folder, exported):
    s, pixels = harmed[0], data[0][:16].astype(np.uint8).astype(np.float32)
    evaluation = s.evaluate(folder)
    assert evaluation.score == (exported(s, pixels).argmax(1) == data[1][:16]).mean()
    assert "BGR from 0 to 255 (guessed" in evaluation.verdict.split(". ")[0]
    swapped = s.evaluate(gl.images(folder, order="RGB")).score
    assert swapped == (exported(s, pixels[:, ::-1].copy()).argmax(1) == data[1][:16]).mean()
    files = sorted(folder.glob("*/*.png"), key=lambda file: file.name)
    assert s.evaluate(files, data[1][:16]).score == evaluation.score
    assert s.evaluate(list(zip(files, data[1], strict=False))).score == evaluation.score


def test_images_are_read_for_each_variant(s, folder):
    s.remove_normalization()
    evaluation = s.evaluate(folder)
    assert evaluation.score == evaluation["original"].score == 1
    assert "normalized as" in evaluation.verdict
    assert s.evaluate(folder, adapt=False).score < 0.5


def test_missing_classes_are_pointed_out(s, folder):
    for file in (folder / "class3").iterdir():
        file.unlink()
    (folder / "class3").rmdir()
    assert "The output has 8 classes" in repr(s.evaluate(folder))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (lambda x, y: (x, y[:-1]), "43 labels for 44 samples"),
        (lambda x, y: (slices(x), y[:-1]), "more samples than the 43 labels"),
        (lambda x, y: (slices(x[:40]), y), "44 labels for 40 samples"),
        (lambda x, y: (x, y + 1), "one is 8, and the output has 8 classes"),
        (lambda x, y: (x, y + 0.5), "class indices, and one is 0.5"),
        (lambda x, y: (x, ["apple"] * 44), "class indices.*'apple'"),
        (lambda x, y: (x, np.zeros((44, 3), int)), r"shape \[44, 8\] for labels of shape \[44, 3\]"),
        (lambda x, y: ([(x, y)], y), "hold labels already"),
        (lambda x, y: (x[:0], y[:0]), "no samples"),
        (lambda x, y: ([],), "no samples"),
        (lambda x, y: (iter([]),), "only once"),
        (lambda x, y: (x.transpose(0, 2, 3, 1), y), "Move the channels"),
        (lambda x, y: ({"photo": x},), "no input 'photo'"),
        (lambda x, y: ("nowhere",), "nowhere"),
        (lambda x, y: ("nowhere.npz",), "Cannot read 'nowhere.npz'"),
    ],
)
def test_bad_data_gets_an_error_that_names_the_cause(harmed, data, arguments, message):
    with pytest.raises(gl.RunError, match=message):
        harmed[0].evaluate(*arguments(*data))


def test_bad_files_are_named(s, folder, tmp_path, data):
    (tmp_path / "empty").mkdir()
    (folder / "class2" / "broken.png").write_text("not an image")
    (tmp_path / "broken.npz").write_text("not an archive")
    np.savez(tmp_path / "unclear.npz", a=data[0], b=data[0])
    cases = {
        "empty": "no image files",
        "fruit": "broken.png",
        "broken.npz": "broken.npz",
        "unclear.npz": "'a' and 'b'",
    }
    for name, message in cases.items():
        with pytest.raises(gl.RunError, match=message):
            s.evaluate(tmp_path / name)
    with pytest.raises(gl.RunError, match="needs labels"):
        s.evaluate(data[0], metric="top5")
    with pytest.raises(gl.RunError, match="no metric 'f1'"):
        s.evaluate(*data, metric="f1")


def test_an_npz_file_is_not_read_whole(build, tmp_path):
    s = build(lambda x: ops.reduce_sum(x, 1), x=[-1, 500, 4])
    np.savez_compressed(tmp_path / "zeros.npz", np.zeros((5000, 500, 4), np.float32))
    tracemalloc.start()
    try:
        assert s.evaluate(tmp_path / "zeros.npz").samples == 5000
        assert tracemalloc.get_traced_memory()[1] < 20e6
    finally:
        tracemalloc.stop()


def test_the_last_data_set_is_kept_unless_it_is_used_up(s, data):
    s.evaluate(*data)
    s.evaluate(iter([data]))
    s.statistics(data[0])
    assert s._last_dataset.inputs is data[0]
    assert s._last_dataset.labels is data[1]
