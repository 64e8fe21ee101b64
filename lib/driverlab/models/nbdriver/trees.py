"""Gini trees for two classes and columns that are mostly zero, as k-mers are.

They follow the rules of scikit-learn's Random Forest and Extra Trees, with other random draws. A split
looks only at the rows in which its column is above its lowest value, and nothing is sorted twice, which
makes a search over millions of trees affordable.
"""

from typing import NamedTuple

import numpy as np

from driverlab.compiling import compiled

LEAF = -1
# In place of a gain: the feature does not vary in the node, or its cuts leave too few rows on one side.
CONSTANT, TOO_SMALL = -2.0, -1.0
NODE = np.dtype(
    [
        ("feature", np.int32),  # LEAF if the node is not split
        ("cut", np.float64),  # rows above it go right
        ("left", np.int32),  # the right child comes next
        ("depth", np.int32),
        ("start", np.uint32),  # where its rows begin in the list of rows
        ("rows", np.uint32),
        ("weight", np.float64),
        ("drivers", np.float64),  # their weight
        ("gain", np.float64),  # the fall in weighted Gini impurity that its split brings
    ],
    align=True,
)


class Columns(NamedTuple):
    """A table of `values`, rows by features. A row is *raised* where it is above a feature's `lowest` value.

    From `starts[f]` to `starts[f + 1]`, `raised` lists those rows for feature f, the highest first, and
    `heights` their values. `flags` has a bit for each raised value, and is small enough to stay in cache.
    """

    values: np.ndarray
    lowest: np.ndarray
    raised: np.ndarray
    heights: np.ndarray
    starts: np.ndarray
    flags: np.ndarray


class Growth(NamedTuple):
    """`extra` draws each cut at random. Otherwise a tree takes the best cut, on a bootstrap sample."""

    extra: bool
    features_tried: int
    max_depth: int
    leaf_size: int


def by_column(X: np.ndarray) -> Columns:
    values = np.ascontiguousarray(X, dtype=np.float32)
    lowest = values.min(axis=0)
    is_raised = values > lowest
    cells, flags = np.flatnonzero(is_raised), np.packbits(is_raised, axis=1, bitorder="little")
    rows, features = np.divmod(cells, values.shape[1])
    heights = values.ravel()[cells]
    order = np.argsort(-heights)
    order = order[np.argsort(features[order].astype(np.min_scalar_type(len(lowest))), kind="stable")]
    starts = np.searchsorted(features[order], np.arange(len(lowest) + 1))
    # Unsigned, since numba checks every signed index for being negative.
    raised, starts = rows[order].astype(np.uint32), starts.astype(np.uint32)
    return Columns(values, lowest, raised, heights[order], starts, flags)


@compiled(error_model="numpy")
def grow_trees(
    trees: int, columns: Columns, y: np.ndarray, growth: Growth, rng: np.random.Generator
) -> list[np.ndarray]:
    """For each tree, its `NODE`s, each after its parent. `y` holds ones and zeros."""
    # The inner functions share these arrays: passing them as arguments would cost more than the work.
    values, lowest, raised, heights, starts, flags = columns
    n_rows, n_features = values.shape
    weights, driver_weights = np.empty(n_rows, np.int32), np.empty(n_rows, np.int32)
    rows, node_of = np.empty(n_rows, np.uint32), np.empty(n_rows, np.int32)
    features = np.empty(n_features, np.uint32)
    found, found_heights = np.empty(n_rows + 1, np.uint32), np.empty(n_rows + 1, np.float32)
    nodes = np.empty(2 * n_rows, NODE)

    def fill_root() -> None:
        """Draw the tree's sample. These are loops, since array operations take numba seconds to compile."""
        for feature in range(n_features):
            features[feature] = feature
        for row in range(n_rows):
            weights[row] = growth.extra
        for _ in range(0 if growth.extra else n_rows):
            weights[np.uint32(rng.random() * n_rows)] += 1
        size, drivers = np.uint64(0), 0
        for row in range(n_rows):
            is_drawn = weights[row] > 0
            rows[size], node_of[row] = row, is_drawn - 1
            size += np.uint64(is_drawn)
            driver_weights[row] = weights[row] * y[row]
            drivers += driver_weights[row]
        _fill(nodes[0], 0, 0, size, n_rows, drivers)

    def find_raised(number: int, feature: int) -> int:
        """Put the node's raised rows in `found`, and count them. For a Random Forest they are in order."""
        node, count = nodes[number], np.uint64(0)
        steps = node["rows"] * (1 if growth.extra else 1 + node["rows"] / 8)  # to search the node, and sort
        if steps > starts[feature + 1] - starts[feature]:
            for place in range(starts[feature], starts[feature + 1]):
                found[count], found_heights[count] = raised[place], heights[place]
                count += np.uint64(node_of[raised[place]] == number)
            return int(np.int64(count))
        byte, bit = np.uint32(feature // 8), 1 << feature % 8
        for place in range(node["start"], node["start"] + node["rows"]):
            row = rows[place]
            if flags[row, byte] & bit:
                slot, height = np.int64(count), values[row, feature]
                while not growth.extra and slot and found_heights[slot - 1] < height:
                    found[slot], found_heights[slot] = found[slot - 1], found_heights[slot - 1]
                    slot -= 1
                found[slot], found_heights[slot] = row, height
                count += np.uint64(1)
        return int(np.int64(count))

    def random_cut(node: np.void, feature: int, count: int) -> tuple[float, float]:
        low = lowest[feature] if count < node["rows"] else found_heights[0]
        high = low
        for place in range(count):
            low, high = min(low, found_heights[place]), max(high, found_heights[place])
        if low == high:
            return CONSTANT, 0.0
        cut, above, drivers = low + rng.random() * (np.float64(high) - low), 0, 0
        for place in range(count):
            is_above = found_heights[place] > cut
            above += is_above
            drivers += is_above * driver_weights[found[place]]
        is_allowed = growth.leaf_size <= above <= node["rows"] - growth.leaf_size
        return (_gain(node, above, drivers) if is_allowed else TOO_SMALL), cut

    def best_cut(node: np.void, feature: int, count: int) -> tuple[float, float]:
        best, cut, weight, drivers = CONSTANT, 0.0, 0, 0
        for place in range(min(count, node["rows"] - 1)):
            row = found[place]
            weight += weights[row]
            drivers += driver_weights[row]
            below = found_heights[place + 1] if place + 1 < count else lowest[feature]
            if below < found_heights[place]:
                is_allowed = growth.leaf_size <= place + 1 <= node["rows"] - growth.leaf_size
                gain = _gain(node, weight, drivers) if is_allowed else TOO_SMALL
                if gain > best:
                    best, cut = gain, (np.float64(below) + found_heights[place]) / 2
        return best, cut

    def choose_split(number: int) -> None:
        """Try features in random order, and more than `features_tried` only while all are constant."""
        node, best = nodes[number], CONSTANT
        for tried in range(n_features):
            if tried >= growth.features_tried and best > CONSTANT:
                break
            drawn = tried + int(rng.random() * (n_features - tried))
            features[tried], features[drawn] = features[drawn], features[tried]
            feature = features[tried]
            count = find_raised(number, feature)
            gain, cut = random_cut(node, feature, count) if growth.extra else best_cut(node, feature, count)
            if gain > max(best, TOO_SMALL):
                node["feature"], node["cut"], node["gain"] = feature, cut, gain
            best = max(best, gain)

    def divide(node: np.void, left: int) -> None:
        """Move the rows of the left child to the front of the node's, and fill in both children."""
        feature, cut, start = np.uint32(node["feature"]), node["cut"], node["start"]
        byte, bit = np.uint32(feature // 8), 1 << feature % 8
        middle, weight, drivers = np.uint64(start), 0, 0
        for place in range(start, start + node["rows"]):
            row = rows[place]
            goes_left = not (flags[row, byte] & bit and values[row, feature] > cut)
            rows[place], rows[middle] = rows[middle], row
            node_of[row] = left + 1 - goes_left
            middle += np.uint64(goes_left)
            weight += goes_left * weights[row]
            drivers += goes_left * driver_weights[row]
        node["left"], depth, size = left, node["depth"] + 1, middle - start
        _fill(nodes[left], depth, start, size, weight, drivers)
        other_weight, other_drivers = node["weight"] - weight, node["drivers"] - drivers
        _fill(nodes[left + 1], depth, middle, node["rows"] - size, other_weight, other_drivers)

    forest = []
    for _ in range(trees):
        fill_root()
        waiting, grown = [0], 1
        while waiting:
            number = waiting.pop()
            node = nodes[number]
            is_mixed = 0 < node["drivers"] < node["weight"]
            if is_mixed and node["depth"] < growth.max_depth and node["rows"] >= 2 * growth.leaf_size:
                choose_split(number)
            if node["feature"] != LEAF:
                divide(node, grown)
                waiting.append(grown)
                waiting.append(grown + 1)
                grown += 2
        forest.append(nodes[:grown].copy())
    return forest


@compiled(error_model="numpy")
def _gain(node: np.void, weight: float, drivers: float) -> float:
    """What is gained by sending this much of a node's weight, and of its drivers, to one side."""
    rest, other_drivers = node["weight"] - weight, node["drivers"] - drivers
    return 2 * (drivers**2 / weight + other_drivers**2 / rest - node["drivers"] ** 2 / node["weight"])


@compiled()
def _fill(node: np.void, depth: int, start: int, rows: int, weight: float, drivers: float) -> None:
    node["feature"], node["gain"] = LEAF, 0.0
    node["depth"], node["start"], node["rows"] = depth, start, rows
    node["weight"], node["drivers"] = weight, drivers


@compiled()
def add_scores(
    nodes: np.ndarray, X: np.ndarray, depths: np.ndarray, split_sizes: np.ndarray, totals: np.ndarray
) -> None:
    """To `totals`, rows by settings, add P(driver) from the tree cut back to each depth and split size."""
    ends = np.zeros((len(nodes), len(depths)), np.int32)  # where a row bound for a node stops
    shares = np.empty(ends.shape)
    for number, node in enumerate(nodes):
        for setting in range(len(depths)):
            end = nodes[ends[number, setting]]
            shares[number, setting] = end["drivers"] / end["weight"]
            if node["feature"] != LEAF:
                goes_on = node["depth"] < depths[setting] and node["rows"] >= split_sizes[setting]
                for child in range(node["left"], node["left"] + 2):
                    ends[child, setting] = child if goes_on else ends[number, setting]
    for row in range(len(X)):
        number = 0
        while nodes[number]["feature"] != LEAF:
            node = nodes[number]
            number = node["left"] + (X[row, node["feature"]] > node["cut"])
        for setting in range(len(depths)):
            totals[row, setting] += shares[number, setting]
