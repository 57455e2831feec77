//! buffer plain = 1
//! buffer layers[0] = 10
//! buffer layers[1] = 20
//! buffer layers[2] = 30
//! buffer o zeros 4
//! expect o = 30 20 1 10
StructuredBuffer<float> plain, layers[3];
RWStructuredBuffer<float> o;

StructuredBuffer<float> pick(uint which)
{
    if (which == 2) return plain;
    if (which > 2) return layers[which - 3];
    return layers[2 - which];
}

[numthreads(1, 1, 1)]
void computeMain(uint zero : SV_GroupID)
{
    for (uint i = zero; i < 4; i++) o[i] = pick(i)[0];
}
