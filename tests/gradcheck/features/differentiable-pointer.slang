// A differentiable pointer type, whose differential says where in another buffer the gradient goes.
//! check --samples 6 --gradient values=gradients
StructuredBuffer<float> values;
RWStructuredBuffer<float> gradients;

struct Slice : IDifferentiablePtrType
{
    typealias Differential = Slice;
    uint first;
}

[BackwardDerivative(elementBackward)] float element(Slice slice, uint i) { return values[slice.first + i]; }
void elementBackward(DifferentialPtrPair<Slice> slice, uint i, float d) { gradients[slice.d.first + i] += d; }

[Differentiable] float energy(Slice slice, float x) { return sin(x * element(slice, 0)) * element(slice, 2); }
