// slangc has no DiffBuffer and takes no derivative through groupshared memory, so there is no zero of its to keep.
import ombre;
DiffBuffer<float> weights;
RWDiffBuffer<float> outputs;
RWStructuredBuffer<float> scratch;
groupshared float tile[2];
static float last;
struct Plain { float value; }
float square(float v) { return v * v; }
float weight(uint i) { return weights[i]; }
float indirect(uint i) { return weight(i) + 1; }
float first(StructuredBuffer<float> from) { return from[0]; } //! error `values` has none
void remember(float v) { last = v; }
void stash(float v) { scratch[0] = v; }
void put(uint i, float v) { outputs[i] = v; }
float fromTile() { return tile[0]; }

[Differentiable] float f(float x)
{
    float sum = square(weights[0]); //! error `square` is not differentiable
    sum += indirect(1); //! error `indirect` is not differentiable
    Plain plain = { weights[2] };
    sum += plain.value; //! error `Plain` keeps none
    remember(weights[3]); //! error `remember` is not differentiable
    stash(weights[4]); //! error `stash` is not differentiable
    sum += last + scratch[0];
    put(0, x); //! error `put` is not differentiable
    tile[0] = x;
    sum += fromTile(); //! error `fromTile` is not differentiable
    sum += weights.values[5]; //! error `values` has none
    return sum + first(weights.values);
}

[Differentiable] void intoPlainBuffer() { InterlockedAdd(scratch[1], weights[0]); } //! error use an RWDiffBuffer

[shader("compute")] [numthreads(1, 1, 1)]
void computeMain()
{
    var x = diffPair(scratch[2]);
    bwd_diff(f)(x, 1);
    bwd_diff(intoPlainBuffer)();
    scratch[2] = x.d;
}
