// What rules that are written by hand reach of SlangPy's tensors and slangtorch's views.
//! buffer t.values = 1 2 3 4
//! buffer t.gradients zeros 4
//! set t._shape = 2 2
//! buffer lamps.values zeros 8
//! set lamps._shape = 2
//! buffer view.values:uint zeros 2
//! set view._layout = 2 0 0 0 0 1 0 0 0 0 1
//! expect t.gradients = 0 0 24 0
//! expect lamps.values = 0 0 0 0 4 8 12 -4
//! expect view.values:uint = 0 8
namespace inner { import slangpy; }

struct Lamp : IAtomicAddable
{
    float3 color;
    float power;
    static void atomicAdd(RWByteAddressBuffer bytes, uint offset, This value)
    {
        float3::atomicAdd(bytes, offset, value.color);
        float::atomicAdd(bytes, offset + sizeof(float3), -value.power);
    }
}

DiffTensor<float, 2> t;
AtomicTensor<Lamp, 1> lamps;
TensorView<uint> view;

[BackwardDerivative(squareBackward)] float square(int row) { return no_diff t[row, 0] * t._primal[row, 0]; }
void squareBackward(int row, float d) { t._grad_out.add(row, 0, 2 * d * t._data[row * t._strides[0] + t._offset]); }

[shader("compute")] [numthreads(4, 1, 1)]
void computeMain()
{
    bwd_diff(square)(1, 1.0);
    lamps.add(1, Lamp(float3(1, 2, 3), 1));
    InterlockedAdd(view[1], 2);
}
