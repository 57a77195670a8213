"""Trains the bundled fruit classifier on painted pictures and writes graphlab/examples/fruit.xml and .bin.

Run `.venv/bin/python scripts/train_example.py`; it takes about a minute. The IR is put together operator by
operator, because a converter would choose long names and fold the normalization into the first weights.
"""

import os

os.environ["OPENVINO_TELEMETRY_OPTOUT"] = "1"

import numpy as np
import openvino as ov
import openvino.opset13 as ops
import torch
from torch import nn
from torch.nn import functional

from graphlab.examples import MODEL, example_data
from graphlab.examples.fruit import CLASSES

MEAN = np.array([123.675, 116.28, 103.53], np.float32).reshape(1, 3, 1, 1)
STD = np.array([58.395, 57.12, 57.375], np.float32).reshape(1, 3, 1, 1)
EPOCHS, BATCH = 5, 64


class Classifier(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.conv1 = nn.Conv2d(3, 16, 3, padding=1)
        self.conv2 = nn.Conv2d(16, 16, 3, padding=1)
        self.conv3 = nn.Conv2d(16, 16, 3, padding=1)
        self.conv4 = nn.Conv2d(16, 32, 3, padding=1)
        self.dense = nn.Linear(32, len(CLASSES))

    def forward(self, image: torch.Tensor) -> torch.Tensor:
        x = (image.flip(1) - torch.from_numpy(MEAN)) / torch.from_numpy(STD)
        x = functional.max_pool2d(self.conv1(x).relu(), 2)
        x = functional.max_pool2d((x + self.conv3(self.conv2(x).relu())).relu(), 2)
        return self.dense(self.conv4(x).relu().mean((2, 3)))


def train() -> Classifier:
    torch.manual_seed(0)
    images, labels = map(torch.from_numpy, example_data(128 * BATCH, seed=1))
    network = Classifier()
    optimizer = torch.optim.AdamW(network.parameters(), weight_decay=0.05)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 0.01, total_steps=128 * EPOCHS)
    for epoch in range(EPOCHS):
        for batch in torch.randperm(len(images)).split(BATCH):
            # Smoothing keeps the probabilities off 0 and 1, so that a small edit shows in them.
            loss = functional.cross_entropy(network(images[batch]), labels[batch], label_smoothing=0.05)
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
            schedule.step()
        print(f"epoch {epoch + 1}: loss {loss.item():.3f}")
    return network


def to_openvino(network: Classifier) -> ov.Model:
    weights = {name: value.numpy() for name, value in network.state_dict().items()}

    def biased(x: ov.Node, layer: str, name: str) -> ov.Node:
        shape = [1, -1] + [1] * (len(x.get_output_partial_shape(0)) - 2)
        return ops.add(x, ops.constant(weights[f"{layer}.bias"].reshape(shape), name=f"{layer}_b"), name=name)

    def conv(x: ov.Node, number: int) -> ov.Node:
        layer = f"conv{number}"
        kernel = ops.constant(weights[f"{layer}.weight"], name=f"{layer}_w")
        x = ops.convolution(x, kernel, [1, 1], [1, 1], [1, 1], [1, 1], name=layer)
        return biased(x, layer, f"bias{number}")

    def pool(x: ov.Node, name: str) -> ov.Node:
        # The first version has no second output of indices, which would only distract here.
        return ov.opset1.max_pool(x, [2, 2], [0, 0], [0, 0], [2, 2], name=name)

    def integers(value: int | list[int], name: str) -> ov.Node:
        return ops.constant(np.array(value, np.int64), name=name)

    image = ops.parameter([-1, 3, 32, 32], np.float32, name="image")
    image.set_layout(ov.Layout("NCHW"))
    x = ops.gather(image, integers([2, 1, 0], "channel_order"), integers(1, "channel_axis"))
    x.set_friendly_name("bgr_to_rgb")
    x = ops.subtract(x, ops.constant(MEAN, name="mean"), name="subtract_mean")
    x = ops.divide(x, ops.constant(STD, name="std"), name="divide_std")
    shortcut = pool(ops.relu(conv(x, 1), name="relu1"), "pool1")
    x = conv(ops.relu(conv(shortcut, 2), name="relu2"), 3)
    x = pool(ops.relu(ops.add(x, shortcut, name="skip"), name="relu3"), "pool2")
    x = ops.relu(conv(x, 4), name="relu4")
    features = ops.reduce_mean(x, integers([2, 3], "picture_axes"), name="average")
    x = ops.matmul(features, ops.constant(weights["dense.weight"], name="dense_w"), False, True, name="dense")
    logits = biased(x, "dense", "bias5")
    softmax = ops.softmax(logits, 1, name="softmax")
    for node, name in (
        (image, "image"),
        (features, "features"),
        (logits, "logits"),
        (softmax, "probabilities"),
    ):
        node.output(0).get_tensor().set_names({name})

    model = ov.Model([ops.result(softmax, name="result")], [image], "fruit")
    model.set_rt_info("Classification", ["model_info", "model_type"])
    model.set_rt_info(" ".join(CLASSES), ["model_info", "labels"])
    return model


def main() -> None:
    network = train()
    ov.save_model(to_openvino(network), MODEL, compress_to_fp16=False)
    compiled = ov.compile_model(MODEL, "CPU", {"INFERENCE_PRECISION_HINT": "f32"})
    images, labels = example_data(1024)
    expected = network(torch.from_numpy(images)).softmax(1).detach().numpy()
    np.testing.assert_allclose(compiled(images)[0], expected, atol=1e-4)
    for title, pictures in ("BGR", images), ("RGB", images[:, ::-1].copy()), ("BGR, 0 to 1", images / 255):
        print(f"accuracy on {title}: {np.mean(compiled(pictures)[0].argmax(1) == labels):.1%}")


if __name__ == "__main__":
    main()
