"""A program as an LLVM function for the CPU, which takes one packet after another."""

from llvmlite import ir

from fractalview.lanes.emitters.llvm import INDEX, LlvmEmitter
from fractalview.lanes.emitters.simd import SimdEmitter
from fractalview.lanes.program import Program


def packets_of(program: Program, width: int, name: str) -> str:
    """The function's parameters are the address of the arguments, and the int32 items to start from and stop at."""
    word = ir.IntType(64)
    function = ir.Function(ir.Module(), ir.FunctionType(ir.VoidType(), [word.as_pointer(), INDEX, INDEX]), name)
    builder, (args, first, stop) = ir.IRBuilder(entry := function.append_basic_block("entry")), function.args
    top, end = function.append_basic_block("packet"), function.append_basic_block("end")
    words = [builder.load(builder.gep(args, [INDEX(at)])) for at in range(program.args.itemsize // 8)]
    builder.cbranch(builder.icmp_signed("<", first, stop), top, end)
    builder.position_at_end(top)
    start = builder.phi(INDEX)
    program.trace(SimdEmitter(builder, words, width) if width > 1 else LlvmEmitter(builder, words), start)
    following = builder.add(start, INDEX(width))
    start.add_incoming(first, entry)
    start.add_incoming(following, builder.block)
    builder.cbranch(builder.icmp_signed("<", following, stop), top, end)
    builder.position_at_end(end)
    builder.ret_void()
    return str(function.module)
