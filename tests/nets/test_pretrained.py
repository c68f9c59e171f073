import numpy as np
import torch

from parlour.corpora import coco
from parlour.nets.detector import Detector
from parlour.nets.images import photo_features
from parlour.nets.text import SentenceVectors
from parlour.tasks.guesswhat.recipe import DETR, MINILM

BEAR, BROWN_BEAR = "000000000285.jpg", 294  # the photo, and its class in ImageNet


def photo(data, name):
    return coco.open_photo((data / "coco/images" / name).read_bytes(), name)


def test_vgg_knows_a_bear(data):
    scores = photo_features("timm/vgg16.tv_in1k")(photo(data, BEAR))
    assert scores.shape == (1000,) and scores.argmax() == BROWN_BEAR


def test_the_detector_finds_the_box_that_people_drew(data):
    scenes = coco.read_scenes([data / "coco/instances_photos.json"])
    (drawn,) = next(scene for scene in scenes if scene.id == BEAR).boxes
    (found,) = Detector(DETR)(photo(data, BEAR), 0.8)
    edges = [[box.left, box.top, box.width, box.height] for box in (drawn, found)]
    assert (found.category, found.category_id) == (drawn.category, drawn.category_id)
    assert np.allclose(*edges, atol=0.04)


def test_a_sentences_vector_does_not_depend_on_its_company():
    vectors = SentenceVectors(MINILM)
    texts = [f"is it the {n} {thing}?" for n in range(20) for thing in ("cup", "wine glass")]
    together = vectors(texts)
    for row in (0, 17, 39):
        vectors.known.clear()
        assert torch.equal(vectors([texts[row]])[0], together[row])
