"""`lazuli devices`, the names of OpenCL's constants, and parts of a device."""

import ctypes
import json
import re
from pathlib import Path

import pytest
from command_line import complaint, lazuli, printed
from harness import LIBRARY, ROOT

MOCKED = {"LD_PRELOAD": LIBRARY.parent / "tests" / "libmock_vendors.so", "LAZULI_DEVICE": ""}
HEADERS = Path("/usr/include/CL")


def listing(*arguments, **options):
    return json.loads(lazuli("devices", "--json", *arguments, **options).stdout)


@pytest.fixture(scope="module")
def machine():
    return listing()


@pytest.fixture(scope="module")
def cpu(machine):
    return next(device for device in machine["devices"] if device["kind"] == "cpu")


@pytest.fixture(scope="module")
def mocked():
    return listing(environment=MOCKED)


def constants(first, last):
    """Those of cl.h from one name to another."""
    text = (HEADERS / "cl.h").read_text()
    text = text[text.index(f"#define {first} ") : text.index("\n", text.index(f"#define {last} "))]
    return {name: int(value, 0) for name, value in re.findall(r"^#define (\w+) +(\S+)", text, re.M)}


def test_the_default_is_marked_and_is_the_one_that_runs(machine, tmp_path):
    (default,) = (device for device in machine["devices"] if device["default"])
    (marked,) = re.findall(r"^\* (.*)", lazuli("devices").stdout, re.M)
    assert marked == f"{default['index']}: {default['name']} (default)"
    lazuli("run", "x", "x=int8[1]", "--stats", tmp_path / "stats.json")
    assert json.loads((tmp_path / "stats.json").read_text())["device"].strip() == default["name"]


def test_every_property_of_opencl_12_is_there(machine, cpu):
    wanted = set(constants("CL_DEVICE_TYPE", "CL_DEVICE_PRINTF_BUFFER_SIZE"))
    assert len(wanted) > 70
    assert wanted - set(cpu["properties"]) == {"CL_DEVICE_QUEUE_ON_HOST_PROPERTIES"}  # an alias
    wanted = {*constants("CL_PLATFORM_PROFILE", "CL_PLATFORM_EXTENSIONS")}
    platform = machine["platforms"][cpu["platform"]]
    assert wanted | {"CL_PLATFORM_ICD_SUFFIX_KHR"} <= set(platform["properties"])


def test_properties_are_decoded(machine, cpu):
    found = cpu["properties"]
    assert "CL_DEVICE_TYPE_CPU" in found["CL_DEVICE_TYPE"]
    assert "CL_FP_ROUND_TO_NEAREST" in found["CL_DEVICE_SINGLE_FP_CONFIG"]
    assert "CL_QUEUE_PROFILING_ENABLE" in found["CL_DEVICE_QUEUE_PROPERTIES"]
    assert found["CL_DEVICE_LOCAL_MEM_TYPE"] in ("CL_LOCAL", "CL_GLOBAL")
    assert found["CL_DEVICE_AVAILABLE"] is True
    assert found["CL_DEVICE_ADDRESS_BITS"] == 8 * ctypes.sizeof(ctypes.c_void_p)
    assert len(found["CL_DEVICE_MAX_WORK_ITEM_SIZES"]) == 3
    assert found["CL_DEVICE_PLATFORM"] == machine["platforms"][cpu["platform"]]["name"]
    assert cpu["doubles"] == ("cl_khr_fp64" in found["CL_DEVICE_EXTENSIONS"])


def test_all_shows_what_json_does(mocked):
    text = lazuli("devices", "--all", environment=MOCKED, errors="replace").stdout
    owners = mocked["platforms"] + mocked["devices"]
    names = [name for owner in owners for name in owner["properties"]]
    assert sorted(re.findall(r"^ {5}(CL_\w+)", text, re.M)) == sorted(names)
    assert re.search(r"CL_DEVICE_GLOBAL_MEM_SIZE +85899345920 bytes \(80 GiB\)", text)
    assert "no device is available" in text.split("Bare: ")[1]


def test_json_keeps_its_format(mocked):
    def assert_within(old, new):
        if isinstance(old, dict):
            for key, value in old.items():
                assert_within(value, new[key])
        elif isinstance(old, list):
            for pair in zip(old, new, strict=True):
                assert_within(*pair)
        else:
            assert old == new

    assert_within(json.loads((ROOT / "tests/data/devices-format-1.json").read_text()), mocked)


def test_nvidia_properties(mocked):
    found = mocked["devices"][0]["properties"]
    assert {name: value for name, value in found.items() if name.endswith(("_NV", "_AMD"))} == {
        "CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV": 1,
        "CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV": 2,
        "CL_DEVICE_REGISTERS_PER_BLOCK_NV": 3,
        "CL_DEVICE_WARP_SIZE_NV": 4,
        "CL_DEVICE_GPU_OVERLAP_NV": True,
        "CL_DEVICE_KERNEL_EXEC_TIMEOUT_NV": False,
        "CL_DEVICE_INTEGRATED_MEMORY_NV": True,
    }
    assert found["CL_DEVICE_NAME"] == 'Green "9000" \N{REGISTERED SIGN}'
    assert found["CL_DEVICE_UUID_KHR"] == "00010203-0405-0607-0809-0a0b0c0d0eff"
    assert found["CL_DEVICE_PCI_BUS_INFO_KHR"] == "0001:3b:00.2"
    assert found["CL_DEVICE_NUMERIC_VERSION"] == "3.0.14"
    assert found["CL_DEVICE_OPENCL_C_ALL_VERSIONS"] == ["OpenCL_C:1.2.0"]
    assert found["CL_DEVICE_HALF_FP_CONFIG"] == ["CL_FP_DENORM", "CL_FP_FMA", "0x10000000000"]


def test_amd_properties(mocked):
    found = mocked["devices"][1]["properties"]
    assert found["CL_DEVICE_PROFILING_TIMER_OFFSET_AMD"] == 5_000_000_000
    assert found["CL_DEVICE_BOARD_NAME_AMD"] == "Red Board"
    assert found["CL_DEVICE_TOPOLOGY_AMD"] == "c1:02.1"
    assert found["CL_DEVICE_GLOBAL_FREE_MEMORY_AMD"] == [2048, 1024]
    assert found["CL_DEVICE_WAVEFRONT_WIDTH_AMD"] == 0x44
    assert not [name for name in found if name.endswith(("_NV", "_KHR", "NUMERIC_VERSION"))]


@pytest.mark.parametrize(
    ("choice", "index"), [("", 1), ("0", 0), ("nvidia", 0), ("a:sramecc+:xnack-", 1), ("0:132", 0)]
)
def test_the_mark_follows_the_choice(choice, index):
    devices = listing(environment=MOCKED | {"LAZULI_DEVICE": choice})["devices"]
    assert [device["default"] for device in devices] == [index == 0, index == 1]


@pytest.mark.parametrize(
    ("choice", "cause"),
    [("cpu", "no OpenCL device matches"), ("1:8", "cannot divide"), ("1:221", "has 1 to 220")],
)
def test_a_choice_without_a_device_still_lists(choice, cause):
    done = lazuli("devices", "--device", choice, environment=MOCKED, status=1, errors="replace")
    assert "gfx90a" in done.stdout
    assert "(default)" not in done.stdout
    assert cause in done.stderr


def test_a_machine_without_opencl(tmp_path):
    bare = {"OCL_ICD_VENDORS": tmp_path, "OCL_ICD_FILENAMES": ""}
    done = lazuli("devices", "--json", environment=bare, status=1)
    assert json.loads(done.stdout) == {"version": 1, "platforms": [], "devices": []}
    assert "pocl-opencl-icd" in done.stderr


@pytest.mark.parametrize("arguments", [["--jsn"], ["cpu"], ["--device"], ["--device", "--all"]])
def test_wrong_usage(arguments):
    assert not lazuli("devices", *arguments, status=2).stdout


# ---- Names ----


def namer(name):
    function = getattr(ctypes.CDLL(str(LIBRARY)), f"lz_opencl_{name}_name")
    function.restype = ctypes.c_char_p
    return lambda value: (function(value) or b"").decode()


@pytest.mark.parametrize(
    ("kind", "first", "last"),
    [
        ("error", "CL_SUCCESS", "CL_MAX_SIZE_RESTRICTION_EXCEEDED"),
        ("command", "CL_COMMAND_NDRANGE_KERNEL", "CL_COMMAND_SVM_MIGRATE_MEM"),
        ("build_status", "CL_BUILD_SUCCESS", "CL_BUILD_IN_PROGRESS"),
    ],
)
def test_every_constant_has_its_name(kind, first, last):
    wanted, name_of = constants(first, last), namer(kind)
    assert {name_of(value): value for value in wanted.values()} == wanted
    assert not name_of(-9999)


def test_extensions_have_names_too():
    assert namer("error")(-1001) == "CL_PLATFORM_NOT_FOUND_KHR"
    assert namer("error")(-1002) == "CL_INVALID_D3D10_DEVICE_KHR"
    assert namer("command")(0x200D) == "CL_COMMAND_GL_FENCE_SYNC_OBJECT_KHR"
    assert namer("command")(0x202B) == "CL_COMMAND_ACQUIRE_DX9_MEDIA_SURFACES_KHR"


def test_a_profile_names_its_commands(tmp_path):
    flags = [f"--{kind}={tmp_path / kind}" for kind in ("json", "trace")]
    lazuli("profile", "arange(4) * 3", *flags)
    events = json.loads((tmp_path / "json").read_text())["events"]
    launched = {event["command"] for event in events if event["kind"] == "launch"}
    assert launched == {"CL_COMMAND_NDRANGE_KERNEL"}
    assert '"command": "CL_COMMAND_NDRANGE_KERNEL"' in (tmp_path / "trace").read_text()


# ---- Parts of a device ----


@pytest.mark.parametrize("order", [("cpu", "cpu:1"), ("cpu:1", "cpu")])
def test_a_part_computes_and_shares_the_cache(cpu, order, tmp_path):
    if not cpu["divisible"] or cpu["compute_units"] == 1:
        pytest.skip("the CPU device has no parts")
    counts = []
    for choice in order:
        environment = {"LAZULI_DEVICE": choice, "LAZULI_CACHE_DIR": tmp_path / "cache"}
        stats = tmp_path / "stats.json"
        assert printed("arange(4) * 3", "--stats", stats, environment=environment) == "[0 3 6 9]"
        counts += [json.loads(stats.read_text())[key] for key in ("source_builds", "binary_loads")]
    assert counts == [1, 0, 0, 1]


@pytest.mark.parametrize("units", ["0", "100000", "9" * 30])
def test_a_part_that_cannot_be(cpu, units):
    message = complaint("1", "--device", f"cpu:{units}", status=1)
    assert f"asks for {units} compute units" in message
    assert f"has 1 to {cpu['compute_units']}" in message
