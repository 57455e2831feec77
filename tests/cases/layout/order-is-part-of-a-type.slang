// Every buffer holds 0, 1, 2 and so on. Element [0][1] of a float2x2 is 1 by rows, and 2 by columns.
//! buffer named = 0 1 2 3
//! buffer spelt = 0 1 2 3
//! buffer generic = 0 1 2 3 4 5 6 7
//! buffer listed = 0 1 2 3 4 5 6 7
//! buffer bytes = 0 1 2 3 4 5 6 7
//! buffer written zeros 8
//! buffer result zeros 13
//! expect result = 1 1 1 6 5 2 1 1 6 5 1 3 2
//! expect written = 1 3 2 4 1 2 3 4
typedef row_major float2x2 Rows;
typealias StillRows = Rows;
struct Both<A, B> { A first; B second; }
struct Marked { column_major float2x2 columns; row_major float2x2 rows; }

StructuredBuffer<StillRows> named;
StructuredBuffer<row_major float2x2> spelt;
StructuredBuffer<Both<Rows, float2x2>> generic;
StructuredBuffer<Rows[2]> listed;
ByteAddressBuffer bytes;
RWByteAddressBuffer written;
RWStructuredBuffer<float> result;

T fetch<T>() { return bytes.Load<T>(0); }
void grow(inout float2x2 m) { m[0][1] += 2; }
float corner(Rows m) { return m[0][1]; }

[shader("compute")] [numthreads(1, 1, 1)]
void computeMain()
{
    result[0] = named[0][0][1];
    result[1] = spelt[0][0][1];
    result[2] = generic[0].first[0][1];
    result[3] = generic[0].second[0][1];
    Rows pair[2] = listed[0];
    result[4] = pair[1][0][1];
    result[5] = corner(bytes.Load<float2x2>(0));
    result[6] = bytes.Load<Rows>(0)[0][1];
    result[7] = fetch<Rows>()[0][1];
    result[8] = fetch<Both<Rows, float2x2>>().second[0][1];
    result[9] = bytes.Load<Marked>(0).rows[0][1];
    result[10] = bit_cast<float2x2>(float4(0, 1, 2, 3))[0][1]; // A cast goes by rows, whatever the order in memory.
    Rows local = named[0];
    grow(local);
    result[11] = mul(local, float2(0, 1)).x;
    result[12] = reinterpret<float2x2>(float4(0, 1, 2, 3))[0][1];
    written.Store(0, float2x2(1, 2, 3, 4));
    written.Store<Rows>(16, float2x2(1, 2, 3, 4));
}
