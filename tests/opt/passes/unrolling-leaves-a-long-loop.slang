// The driver would take longer over a thousand copies than they could save.
RWStructuredBuffer<float> data;

[numthreads(1, 1, 1)]
void main()
{
    for (int i = 1; i < 1000; i++)
        data[0] *= data[i];
}

/* Pass: loop unrolling
It finds nothing to do.
*/
