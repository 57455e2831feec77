//! buffer memory zeros 12
//! buffer result zeros 2
//! expect result = 321 3

struct Node { Node* next; float value; }

uniform Node* memory;
RWStructuredBuffer<float> result;

[numthreads(1, 1, 1)]
void computeMain(uint id : SV_DispatchThreadID)
{
    for (int i = 0; i < 3; i++)
    {
        memory[i].value = i + 1;
        memory[i].next = i == id ? nullptr : memory + i - 1;
    }
    float digits = 0;
    for (Node* at = memory + 2; at != nullptr; at = at->next)
        digits = digits * 10 + at->value;
    result[0] = digits;
    result[1] = ((float*)memory)[10];
}
