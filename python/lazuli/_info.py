"""The array API standard's inspection."""

from typing import Any

import numpy as np

from ._context import DEVICE, Device, check_device

API_VERSIONS = ("2021.12", "2022.12", "2023.12", "2024.12", "2025.12")


class __array_namespace_info__:
    def capabilities(self) -> dict[str, Any]:
        return {"boolean indexing": True, "data-dependent shapes": True, "max dimensions": 8}

    def default_device(self) -> Device:
        return DEVICE

    def devices(self) -> tuple[Device, ...]:
        return (DEVICE,)

    def default_dtypes(self, *, device: Any = None) -> Any:
        check_device(device)
        return np.__array_namespace_info__().default_dtypes()

    def dtypes(self, *, device: Any = None, kind: Any = None) -> Any:
        check_device(device)
        return np.__array_namespace_info__().dtypes(kind=kind)
