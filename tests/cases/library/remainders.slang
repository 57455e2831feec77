//! buffer numbers = 5 7 41 47 55 61 100 107
//! buffer wholes:int = -7 7 -7 -8 2 -2 -2 4
//! expect numbers = 0 0 0 0 0 0 0 0
//! expect wholes = -1 1 -1 0 _ _ _ _
// A remainder has its dividend's sign, and is never as large as its divisor, however a device divides.

RWStructuredBuffer<float> numbers;
RWStructuredBuffer<int> wholes;

[numthreads(8, 1, 1)]
void computeMain(uint i : SV_DispatchThreadID)
{
    let x = numbers[i];
    let same = max(x, wholes[7]);
    numbers[i] = x % same + half(x) % half(same);
    if (i < 4) wholes[i] %= wholes[i + 4];
}
