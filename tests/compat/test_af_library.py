"""libafopencl's symbols, errors, memory, OpenCL objects, text and files."""

import ctypes as ct
import gc
import re
import resource
import struct
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from af_abi import (
    AF_PATH,
    ARG,
    DTYPES,
    F32,
    INVALID_ARRAY,
    NO_MEM,
    NOT_SUPPORTED,
    RUNTIME,
    SIZE,
    Refused,
    prototypes,
    refuses,
)
from af_cases import DATA
from harness import ROOT
from numpy.testing import assert_array_equal
from system_tools import output_of

OPENCL = ct.CDLL("libOpenCL.so.1")
OPENCL.clCreateBuffer.restype = OPENCL.clCreateContext.restype = ct.c_void_p
ON_DEVICE, ON_HOST = 0, 1

# ---- Symbols and errors ----


def test_the_libraries_export_the_abi_and_nothing_else():
    wanted = (DATA / "symbols.txt").read_text().split()
    assert sorted(prototypes()) == wanted
    for name in ("libafopencl.so.3", "libafcpu.so.3"):
        listing = output_of("nm", "-D", "--defined-only", AF_PATH / "lib" / name)
        # A build that counts lines also exports gcov's own names.
        exported = re.findall(r" [A-Z] (?!__gcov|mangle_path)(\w+)", listing)
        assert sorted(exported) == wanted


def test_zeros_crash_nothing_and_the_docs_list_exactly_what_is_refused(af):
    page = (ROOT / "docs" / "arrayfire.md").read_text().partition("| Area | Functions |")[2]
    listed = {
        name: NOT_SUPPORTED
        for row in page.splitlines()
        if row.startswith("|")
        for name in re.findall(r"`(af_\w+)`", row)
    }
    others = ("af_err_to_string", "af_get_last_error", "af_get_revision", "af_make_seq")
    step, refused = af.get_mem_step_size(), {}
    for name, types in prototypes().items():
        if name not in others:
            zeros = [af.convert(None if t in ("af_array", "char*") else 0, t, []) for t in types]
            code = getattr(af.c, name)(*zeros)
            assert not code or af.last_error().startswith(f"{name}: ")
            if code == NOT_SUPPORTED:
                refused[name] = code
    af.set_mem_step_size(step)
    assert refused == listed


def test_each_thread_has_its_own_last_error(af):
    assert af.c.af_eval(ct.c_void_p(12345)) == INVALID_ARRAY
    with ThreadPoolExecutor(1) as pool:
        assert pool.submit(af.last_error).result() == ""
    message, length = ct.c_char_p(), ct.c_longlong()
    af.c.af_get_last_error(ct.byref(message), ct.byref(length))
    assert message.value == b"af_eval: the array has been released, or is not one"
    assert (length.value, af.last_error()) == (len(message.value), "")
    af.c.af_free_host(message)


def test_threads_may_replace_and_release_what_others_use(af):
    shared = af.array([0, 0], "f4")

    def work(number):
        for _ in range(300):
            af.write_array(shared, np.float32([number] * 2).ctypes, 8, ON_HOST)
            first, second = af.retain_array(shared).numpy()
            assert first == second

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(4)))


def test_running_out_of_memory_loses_nothing(af):
    x, huge = af.array([1, 2], "f4"), af.constant(1, 1, [2**44], F32)
    refuses(NO_MEM, af.eval, huge)
    refuses(NO_MEM, af.alloc_device_v2, 2**44)
    refuses(NO_MEM, af.alloc_host, 2**62)
    refuses(NO_MEM, af.array_to_string, "huge", huge, 4, True)
    assert_array_equal((x + 10).numpy(), [11, 12])


def test_the_library_describes_itself(af, capfd):
    assert (af.get_version(), af.get_backend_count()) == ((3, 10, 0), 1)
    assert af.get_available_backends() == af.get_active_backend() == 4
    assert af.get_backend_id(np.float32([1])) == 4
    af.set_backend(4)
    refuses(501, af.set_backend, 2)
    texts = [ct.create_string_buffer(b"#" * 80) for _ in range(4)]
    af.device_info(*texts)
    assert texts[1].value == b"OpenCL"
    assert re.fullmatch(rb"\d\.\d", texts[3].value)
    assert all(t.raw[n:80] == b"#" * (80 - n) for t, n in zip(texts, (64, 10, 64, 10), strict=True))
    assert af.get_half_support(0)
    assert af.cl_get_device_type() in (2, 4)
    assert (af.cl_get_platform() == 5) == texts[2].value.startswith(b"Portable")
    af.info()
    af.print_mem_info("title", -1)
    assert re.match(r"ArrayFire v3.10.0 .*\n\[0\] (?s:.*)title\nDevice 0: ", capfd.readouterr().out)
    af.set_manual_eval_flag(True)
    af.set_mem_step_size(4096)
    assert (af.get_manual_eval_flag(), af.get_mem_step_size()) == (True, 4096)
    af.set_manual_eval_flag(False)


# ---- Memory that the client can reach ----


def transfer(af, function, memory, host):
    queue, size = ct.c_void_p(af.cl_get_queue(False)), ct.c_size_t(host.nbytes)
    start = ct.c_size_t(0)
    assert function(queue, ct.c_void_p(memory), 1, start, size, host.ctypes, 0, None, None) == 0
    return host


def write(af, memory, values):
    transfer(af, OPENCL.clEnqueueWriteBuffer, memory, np.float32(values))


def read(af, memory, count):
    return transfer(af, OPENCL.clEnqueueReadBuffer, memory, np.empty(count, "f4")).tolist()


def buffer_count(af):
    gc.collect()  # handles that an earlier test left in a cycle
    return af.device_mem_info()[3]


def test_writes_to_a_locked_array_reach_only_later_calls(af):
    x = af.array([1, 2], "f4")
    twin, earlier = af.retain_array(x), x + 10
    memory = af.get_device_ptr(x)
    assert (af.is_locked_array(x), af.is_locked_array(twin)) == (True, False)
    write(af, memory, [3, 4])
    between = x + 10
    af.write_array(x, np.float32([5, 6]).ctypes, 8, ON_HOST)
    assert read(af, memory, 2) == [5, 6]
    write(af, memory, [7, 8])
    af.unlock_array(x)
    got = [handle.numpy().tolist() for handle in (twin, earlier, between, x + 10)]
    assert got == [[1, 2], [11, 12], [13, 14], [17, 18]]
    assert not af.is_locked_array(x)


def test_a_locked_buffer_outlives_its_array_until_it_is_freed(af):
    before = buffer_count(af)
    memory = af.get_device_ptr(af.array([1, 2], "f4"))
    other = af.array([3, 4], "f4")
    assert (read(af, memory, 2), buffer_count(af)) == ([1, 2], before + 2)
    af.free_device(memory)
    refuses(ARG, af.free_device, memory)
    del other
    assert buffer_count(af) == before


def test_another_arrays_buffer_is_copied_and_not_taken_over(af):
    raw, unlocked = af.array([1, 2], "f4"), af.array([3, 4], "f4")
    pointers = af.get_raw_ptr(raw), af.get_device_ptr(unlocked)
    af.unlock_array(unlocked)
    copies = [af.device_array(pointer, 1, [2], F32) for pointer in pointers]
    del raw, unlocked
    successors = [af.array([9, 9], "f4") for _ in pointers]
    assert [each.numpy().tolist() for each in copies] == [[1, 2], [3, 4]]
    del copies
    assert [each.numpy().tolist() for each in successors] == [[9, 9], [9, 9]]


def test_an_allocation_becomes_an_array(af):
    before, memory = buffer_count(af), af.alloc_device_v2(8)
    write(af, memory, [1, 2])
    x = af.device_array(memory, 1, [2], F32)
    pending = x + 10
    write(af, memory, [3, 4])
    copy = af.create_handle(1, [2], F32)
    af.write_array(copy, memory, 8, ON_DEVICE)
    af.free_device_v2(memory)
    usurper = af.array([9, 9], "f4")
    assert [h.numpy().tolist() for h in (pending, x, copy)] == [[11, 12], [3, 4], [3, 4]]
    del x, pending, copy, usurper
    assert buffer_count(af) == before
    pinned = af.alloc_pinned(8)
    af.get_data_ptr(pinned, np.float32([5, 6]))
    assert struct.unpack("2f", ct.string_at(pinned, 8)) == (5, 6)
    af.free_pinned(pinned)
    refuses(ARG, af.free_pinned, pinned)


def references_to(memory):
    count = ct.c_uint()
    OPENCL.clGetMemObjectInfo(ct.c_void_p(memory), 0x1105, ct.c_size_t(4), ct.byref(count), None)
    return count.value


def test_the_clients_own_context_and_buffer(af):
    device = af.cl_get_device_id()
    context = OPENCL.clCreateContext(None, 1, ct.byref(ct.c_void_p(device)), None, None, None)
    count = af.get_device_count()
    af.cl_add_device_context(device, context, None)
    af.cl_set_device_context(device, context)
    try:
        assert (af.get_device(), af.cl_get_context(False)) == (count, context)
        memory = OPENCL.clCreateBuffer(
            ct.c_void_p(context), ct.c_uint64(1), ct.c_size_t(8), None, None
        )
        write(af, memory, [1, 2])
        with pytest.raises(Refused):
            af.device_array(memory, 1, [3], F32)
        OPENCL.clRetainMemObject(ct.c_void_p(memory))
        x, survivor = af.device_array(memory, 1, [2], F32), af.array([1], "f4")
        assert (x.numpy().tolist(), af.get_device_ptr(x)) == ([1, 2], memory)
        del x
    finally:
        af.cl_delete_device_context(device, context)
    assert (references_to(memory), af.get_device(), af.get_device_count()) == (1, 0, count)
    with pytest.raises(Refused):
        survivor.numpy()
    OPENCL.clReleaseMemObject(ct.c_void_p(memory))
    OPENCL.clReleaseContext(ct.c_void_p(context))


def test_a_strided_array_keeps_its_layout(af):
    data = np.arange(12, dtype="f4")
    x = af.create_strided_array(data.ctypes, 1, 2, [2, 3], [2, 4], F32, ON_HOST)
    assert_array_equal(x.numpy(), [[1, 5, 9], [3, 7, 11]])
    assert (af.get_offset(x), af.get_strides(x)[:2], af.is_linear(x)) == (1, (2, 4), False)
    assert (read(af, af.get_raw_ptr(x), 12), af.get_allocated_bytes(x)) == (data.tolist(), 48)
    assert read(af, af.get_device_ptr(x), 6) == [1, 3, 5, 7, 9, 11]
    af.unlock_array(x)
    assert (af.get_offset(x), af.get_strides(x), af.is_linear(x)) == (0, (1, 2, 6, 6), True)
    refuses(ARG, af.create_strided_array, data.ctypes, -1, 1, [2], [1], F32, ON_HOST)


def test_an_event_covers_what_arrayfire_would_have_computed(af):
    event, x = af.create_event(), af.array([1, 2], "f4")
    af.block_event(event)
    total = af.sum(x, 0)
    af.mark_event(event)
    af.enqueue_wait_event(event)
    af.block_event(event)
    before = buffer_count(af)
    del x
    assert (buffer_count(af), total.numpy()) == (before - 1, [3])
    af.delete_event(event)
    refuses(ARG, af.mark_event, event)
    refuses(ARG, af.block_event, total.pointer)


# ---- Text and files ----


def test_arrays_as_text(af, capfd):
    def text(values, dtype, transpose=True):
        return af.array_to_string("a", np.array(values, dtype), 1, transpose).decode()

    assert text([[1, -2], [3, 4]], "i1") == "a\n[2 2 1 1]\n      1      -2 \n      3       4 \n\n"
    assert text([1.5, -np.inf], "f2", False) == "a\n[2 1 1 1]\n    1.5    -inf \n"
    assert text([[[1 - 2j, 3]]], "c8") == "a\n[1 1 2 1]\n(1.0,-2.0) \n\n(3.0,0.0) \n\n\n"
    assert text([-(2**63)], "i8").split()[-1] == str(-(2**63))
    assert text([], "f4") == "a\n[0 1 1 1]\n<empty>\n"
    af.print_array(np.float64([0.25]))
    assert capfd.readouterr().out == "No Name Array\n[1 1 1 1]\n    0.2500 \n"


def test_saved_arrays_have_arrayfires_format(af, tmp_path):
    sample, path = DATA / "format-1.af", tmp_path / "données sauvées.af"
    assert_array_equal(af.read_array_key(sample, "pair").numpy(), [1.5, -2])
    assert_array_equal(af.read_array_index(sample, 1).numpy(), [[1, 2], [3, 4]])
    assert [af.read_array_key_check(sample, key) for key in ("square", "pai")] == [1, -1]
    assert af.save_array("pair", np.float32([1.5, -2]), path, True) == 0
    assert af.save_array("square", np.int16([[1, 2], [3, 4]]), path, True) == 1
    assert path.read_bytes() == sample.read_bytes()
    for dtype in DTYPES:
        assert af.save_array("only", np.ones((2, 1, 3), dtype), path, False) == 0
        assert_array_equal(
            af.read_array_index(path, 0).numpy(), np.ones((2, 1, 3), dtype), strict=True
        )


def test_damaged_files_are_refused_and_left_alone(af, tmp_path):
    whole, path = (DATA / "format-1.af").read_bytes(), tmp_path / "damaged.af"
    for length in range(1, len(whole)):
        path.write_bytes(whole[:length])
        refuses(ARG, af.read_array_key, path, "square")
        refuses(ARG, af.save_array, "more", np.float32([1]), path, True)
        assert path.read_bytes() == whole[:length]
    for place in range(len(whole)):
        path.write_bytes(whole[:place] + b"\xff" + whole[place + 1 :])
        try:
            assert af.get_elements(af.read_array_index(path, 1)) == 4
        except Refused as refusal:
            assert refusal.code in (ARG, SIZE)
    # 4 TiB of float32, which would be NO_MEM if anything were allocated for it.
    path.write_bytes(struct.pack("=BiicqB4q", 1, 1, 1, b"a", 2**42 + 33, F32, 2**40, 1, 1, 1))
    refuses(ARG, af.read_array_key, path, "a")
    refuses(ARG, af.read_array_index, DATA / "format-1.af", 2)
    refuses(ARG, af.read_array_key, tmp_path / "missing.af", "pair")
    (tmp_path / "full").symlink_to("/dev/full")
    refuses(RUNTIME, af.save_array, "pair", np.float32([1]), tmp_path / "full", False)


def test_a_failed_save_keeps_the_arrays_of_the_file(af, tmp_path):
    path, large = tmp_path / "kept.af", af.array(np.ones(1 << 16, "f4"))
    af.save_array("old", np.float32([1, 2]), path, False)
    usual = resource.getrlimit(resource.RLIMIT_FSIZE)
    for append in (False, True):
        resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 16, usual[1]))
        try:
            refuses(RUNTIME, af.save_array, "new", large, path, append)
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, usual)
        assert_array_equal(af.read_array_key(path, "old").numpy(), [1, 2])
        assert list(tmp_path.iterdir()) == [path]
    assert af.save_array("new", large, path, True) == 1
    refuses(ARG, af.save_array, "new", large, tmp_path / "missing" / "new.af", False)
