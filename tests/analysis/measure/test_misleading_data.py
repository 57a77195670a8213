import numpy as np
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
