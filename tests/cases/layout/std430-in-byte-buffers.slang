//! flags -fvk-use-gl-layout
//! buffer bytes = 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15
//! buffer o zeros 4
//! expect o = 2 6 9 12
ByteAddressBuffer bytes;
RWStructuredBuffer<float> o;
struct Record { float a; float2 b; float3x2 m; float c; }

[numthreads(1, 1, 1)]
void computeMain()
{
    let record = bytes.Load<Record>(0);
    o[0] = record.b.x;
    o[1] = record.m[2][0];
    o[2] = record.m[1][1];
    o[3] = record.c;
}
