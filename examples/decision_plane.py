"""Train a small convolutional classifier, and draw its exact decisions on a plane of images.

    python examples/decision_plane.py --plot plane.png

The images are noisy strokes. The plane passes through three that were not used in training.
"""

import argparse

import torch
from matplotlib.offsetbox import AnnotationBbox, OffsetImage
from torch import nn

from graphs import count_regions, draw_regions, from_torch, lipschitz_constant

SIDE = 8
CLASSES = ["across", "upright", "falling", "rising"]
WINDOW = ("-1/2", "3/2")  # for s and t


def strokes(labels):
    """For each label, an image of one straight stroke near the middle, with noise."""
    row, column = torch.meshgrid(*[torch.arange(SIDE) - SIDE // 2] * 2, indexing="ij")
    levels = torch.stack([row, column, row - column, row + column + 1])
    shifts = torch.randint(-2, 3, (len(labels), 1, 1))
    images = (levels[labels] == shifts) + 0.2 * torch.randn(len(labels), SIDE, SIDE)
    return images[:, None]


def trained(steps):
    model = nn.Sequential(
        nn.Conv2d(1, 4, 3),
        nn.ReLU(),
        nn.MaxPool2d(2),
        nn.Flatten(),
        nn.Linear(4 * 3 * 3, 12),
        nn.ReLU(),
        nn.Linear(12, len(CLASSES)),
    )
    optimiser = torch.optim.Adam(model.parameters(), lr=0.01)
    for _ in range(steps):
        labels = torch.randint(len(CLASSES), (64,))
        optimiser.zero_grad()
        nn.functional.cross_entropy(model(strokes(labels)), labels).backward()
        optimiser.step()
    return model.eval()


def show_images(figure, images):
    """Put each of the three images beside its point."""
    for image, point in zip(images, [(0, 0), (1, 0), (0, 1)], strict=True):
        picture = OffsetImage(image[0].numpy(), zoom=4, cmap="gray_r")
        beside = AnnotationBbox(
            picture, point, (-30, -30), boxcoords="offset points", pad=0.1, annotation_clip=True
        )
        beside.set_in_layout(False)
        figure.axes[0].add_artist(beside)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--plot", default="plane.png", help="a .png, .svg or .pdf file")
    parser.add_argument("--steps", type=int, default=200, help="batches to train on")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    torch.manual_seed(arguments.seed)

    model = trained(arguments.steps)
    labels = torch.arange(1000) % len(CLASSES)
    images = strokes(labels)
    print(f"accuracy on new images: {(model(images).argmax(1) == labels).float().mean():.1%}")

    graph, plane = from_torch(model, (1, SIDE, SIDE)), images[:3]
    count = count_regions(graph, WINDOW, through=plane)
    title = f"{count.activation_regions} activation regions, {count.linear_regions} linear regions"
    print(title)
    constant = lipschitz_constant(graph, WINDOW, through=plane)
    print(f"Lipschitz constant of the scores, in s and t: {float(constant):.4f}")

    figure = draw_regions(graph, WINDOW, through=plane, classes=CLASSES, title=title)
    show_images(figure, plane)
    figure.savefig(arguments.plot, dpi=150)
    print(f"wrote {arguments.plot}")


if __name__ == "__main__":
    main()
