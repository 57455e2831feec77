// The atomics that libraries call by name, and those that add halves through their word.
//! buffer input:int = 0 1 2 3 4 5 6 7
//! buffer result zeros 6
//! expect result = 5 7 9 8 2 1
StructuredBuffer<int> input;
RWStructuredBuffer<float> result;
static int count = 0;
void put(float value) { result[count++] = value; }

//! buffer words:uint = 5 0x40003c00 0x40003c00
//! expect words:uint = 12 0x42003c00 0x44004000
RWByteAddressBuffer words;
groupshared int total;

[numthreads(1, 1, 1)]
void computeMain()
{
    total = input[5];
    put(__atomic_add(total, 2, MemoryOrder.Acquire));
    put(__atomic_compare_exchange(total, 7, 9));
    put(__atomic_decrement(total));
    put(__atomic_or(total, 4));
    words.Store(0, total);
    half found;
    words.InterlockedAddF16(6, 1.0h, found);
    put(found);
    put(bit_cast<half2>(words._NvInterlockedAddFp16x2(8, 0x40003c00)).x);
}
