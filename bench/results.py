"""The rows of one comparison on one device: saving, loading, and the ratios between them."""

import csv
import statistics
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

PEER_TITLES = {"torch-compile": "torch.compile", "jax": "JAX", "cupy": "CuPy", "numpy": "NumPy"}
SMALL = "small_chain"


class Row(NamedTuple):
    device: str
    peer: str  # or "lazuli", or "opencl" for the device's ceilings
    version: str
    workload: str
    ms: float
    gb_per_s: float
    first_call_ms: float

    @classmethod
    def parse(cls, fields: dict[str, str]) -> "Row":
        device, peer, version, workload, *figures = (fields[name] for name in cls._fields)
        return cls(device, peer, version, workload, *map(float, figures))


@dataclass
class Results:
    rows: list[Row]

    @classmethod
    def load(cls, path: Path) -> "Results":
        try:
            with path.open(newline="", encoding="utf-8") as file:
                results = cls([Row.parse(fields) for fields in csv.DictReader(file, restval="")])
        except OSError as failure:
            raise SystemExit(f"cannot read {path}: {failure.strerror}") from None
        except (KeyError, ValueError):
            raise SystemExit(f"{path} was not written by compare.py --csv") from None
        if not results.of("lazuli"):
            raise SystemExit(f"{path} has no rows for Lazuli")
        return results

    def save(self, path: Path) -> None:
        with path.open("w", newline="", encoding="utf-8") as file:
            csv.writer(file, lineterminator="\n").writerows([Row._fields, *self.rows])

    @property
    def device(self) -> str:
        return self.rows[0].device

    def of(self, peer: str) -> dict[str, Row]:
        """One peer's rows, by workload."""
        return {row.workload: row for row in self.rows if row.peer == peer}

    def best_peer(self, workload: str) -> Row | None:
        rows = [row for row in self.rows if row.workload == workload and row.peer in PEER_TITLES]
        return min(rows, key=lambda row: row.ms, default=None)

    def ratios(self) -> dict[str, float]:
        """How many times faster Lazuli is than the best peer, wherever a peer has a time."""
        return {
            name: best.ms / row.ms
            for name, row in self.of("lazuli").items()
            if (best := self.best_peer(name))
        }

    def large_ratios(self) -> dict[str, float]:
        return {name: ratio for name, ratio in self.ratios().items() if name != SMALL}

    def mean_ratio(self) -> float | None:
        ratios = self.large_ratios()
        return statistics.geometric_mean(ratios.values()) if ratios else None

    def copy_rate(self) -> float | None:
        """In GB/s, read plus written."""
        rows = [row for name, row in self.of("opencl").items() if name.endswith("_copy")]
        return max((row.gb_per_s for row in rows), default=None)
