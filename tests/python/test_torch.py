"""PyTorch's tensors and its DataLoader. scripts/check-python runs these."""

import halfpix
import pytest
from support import PALETTE, PHOTO, SHRINK, noise, same

torch = pytest.importorskip("torch")


def test_a_tensor_gives_a_tensor():
    chain, pixels = halfpix.Chain(SHRINK), noise(20, 30, 3, dtype="f4")
    want = chain(pixels.transpose(2, 0, 1).copy())
    tensor = torch.from_numpy(pixels).permute(2, 0, 1)
    for source in tensor, torch._neg_view(-tensor):
        same(chain(source).numpy(), want)
    same(chain.batch([PHOTO, tensor])[1].numpy(), want)
    same(chain.batch(torch.stack([tensor, tensor]))[1].numpy(), want)


def test_a_gradient_is_never_lost():
    chain, plain = halfpix.Chain("combine --op add --with @w"), torch.rand(1, 1, 2, 2)
    learnt = plain.clone().requires_grad_()
    calls = (
        lambda: chain(learnt, inputs={"w": plain}),
        lambda: chain(plain, inputs={"w": learnt}),
        lambda: chain.batch([learnt], inputs={"w": plain}, on_error=print),
        lambda: halfpix.functional.pad(learnt, (1, 1)),
        lambda: halfpix.functional.interpolate(learnt, 3),
        lambda: halfpix.functional.grid_sample(plain, learnt),
    )
    for call in calls:
        with pytest.raises(halfpix.Error, match="requires a gradient"):
            call()
        with torch.no_grad():
            assert not call().requires_grad


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_a_trace_is_refused_since_it_would_miss_the_call():
    for call in halfpix.Chain("flip"), lambda x: halfpix.functional.interpolate(x, 3):
        with pytest.raises(halfpix.Error, match="cannot record"):
            torch.jit.trace(lambda x, call=call: call(x) + 1, torch.rand(1, 1, 2, 2))


def test_bf16_goes_in_and_out():
    chain, tensor = halfpix.Chain("convert-bf16"), torch.rand(3, 20, 30)
    got = chain(tensor)
    assert got.dtype == torch.bfloat16 and torch.equal(got, tensor.bfloat16())
    assert torch.equal(halfpix.Chain("convert-fp32")(got), got.float())
    want = torch.from_numpy(halfpix.Chain("convert-fp32").batch([PHOTO] * 2)).bfloat16()
    for order in torch.contiguous_format, torch.channels_last:
        out = torch.empty_like(want, memory_format=order)
        assert chain.batch([PHOTO] * 2, out=out) is out and torch.equal(out, want)


def test_compiled_code_can_call_a_disabled_chain():
    flip, tensor = torch.compiler.disable(halfpix.Chain("flip")), torch.rand(3, 9, 9)
    compiled = torch.compile(lambda x: flip(x * 2) + 1, backend="eager")
    assert torch.equal(compiled(tensor), tensor.flip(-1) * 2 + 1)


def test_tensors_that_cannot_be_used_raise():
    chain, tensor = halfpix.Chain("flip"), torch.zeros(3, 9, 9)
    for source in tensor.to("meta"), tensor.to_sparse(), tensor.cfloat():
        with pytest.raises(halfpix.Error):
            chain(source)
    with pytest.raises(halfpix.Error, match="gradients"):
        chain(tensor, out=tensor.clone().requires_grad_())


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_a_data_loader(method):
    chain, sources = halfpix.Chain(SHRINK), [PHOTO, PALETTE] * 4
    want = chain.batch(sources[:4])
    loader = torch.utils.data.DataLoader(
        sources, 4, collate_fn=chain.batch, num_workers=1, multiprocessing_context=method
    )
    first, second = loader
    same(first, want)
    same(second, want)
