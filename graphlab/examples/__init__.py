"""The bundled model, a small fruit classifier, and pictures for it. `scripts/train_example.py` makes it."""

from pathlib import Path

import numpy as np

from graphlab.examples.fruit import CLASSES, paint

MODEL = Path(__file__).with_name("fruit.xml")


def example_data(count: int = 256, *, seed: int = 0) -> tuple[np.ndarray, np.ndarray]:
    """Pictures of fruit for the model of `example()`, and their labels. The same seed gives the same ones.

    The pictures are float32 `[count, 3, 32, 32]`, with values from 0 to 255 in BGR order, as OpenCV reads
    them. The labels go round 0 to 7: apple, plum, orange, lemon, lime, banana, cherries, blueberries. The
    model was not trained on the pictures of seed 0.

    >>> images, labels = gl.example_data()
    >>> images.shape, labels[:4].tolist()
    ((256, 3, 32, 32), [0, 1, 2, 3])
    >>> picture = images[0, ::-1].transpose(1, 2, 0).astype(np.uint8)  # RGB, for matplotlib or Pillow
    """
    random = np.random.default_rng(seed)
    labels = np.arange(count, dtype=np.int64) % len(CLASSES)
    images = np.empty((count, 3, 32, 32), np.float32)
    for image, label in zip(images, labels, strict=True):
        image[:] = paint(CLASSES[label], random)[::-1]
    return images, labels
