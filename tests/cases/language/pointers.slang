// Arithmetic, casts, members and the addresses of parts.
//! buffer nodes = 1 2 3 4 5 6
//! buffer result zeros 9
import imports.output;

struct Node { float key; float2 at; float sum() { return key + at.x + at.y; } }
uniform Node* nodes;
void bump(inout float x) { x += 10; }

[shader("compute")] [numthreads(1, 1, 1)]
void computeMain()
{
    Node* second = nodes + 1;
    float* part = &second->at.y;
    put(second.sum()); put(*part); put(part[-2]); put(((float*)nodes)[late(2)]);
    //! expect result = 15 6 4 3
    bump(nodes[0].key);
    put((--second)->key); put(second == nodes); put(second != nullptr); put(uint(uint64_t(part) - uint64_t(nodes)));
    //! expect result = 11 1 1 20
}
