"""Joins a recipe's backbone and head into one graph."""

from .dinov2 import dinov2
from .graph import Filter, Graph, Map, Weights
from .head import GraphLayers, objectness
from .recipe import Recipe
from .resnet import resnet
from .vgg import vgg


def features(graph: Graph, recipe: Recipe, weights: Weights) -> list[Map]:
    """The backbone's maps, from fine to coarse."""
    if recipe.backbone == "resnet18":
        return resnet(graph, weights, recipe.layers)
    if recipe.backbone == "dinov2-small":
        return dinov2(graph, weights, recipe.layers)
    return vgg(graph, weights, recipe.layers)


def projected_level(recipe: Recipe) -> int:
    """Which of a learned preset's feature maps, the one at stride 16, gives the output "deep"."""
    return 2 if recipe.backbone == "resnet18" else 0


def network(graph: Graph, recipe: Recipe, weights: Weights, head: Weights) -> Graph:
    """Writes the whole model to `graph`. `head` is unused by a recipe without one."""
    maps = features(graph, recipe, weights)
    if recipe.head is None:
        graph.output("deep", maps[1], real=False)
        graph.output("shallow", maps[0], real=False)
    else:
        projection = Filter(head["projection.weight"], head["projection.bias"])
        graph.output("deep", graph.conv("projection", maps[projected_level(recipe)], projection, relu=False))
        graph.output("objectness", objectness(GraphLayers(graph, head), maps, recipe.head))
    return graph
