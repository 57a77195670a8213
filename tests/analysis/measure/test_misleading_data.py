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
