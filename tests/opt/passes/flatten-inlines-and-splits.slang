// Calls are inlined, aggregates become scalars, an early return becomes a select, and what is unused goes.
struct Ray { float2 origin; float reach; };
RWStructuredBuffer<float> data;

float tip(Ray ray)
{
    if (ray.reach < 0)
        return 0;
    return ray.origin.x + ray.reach;
}

[numthreads(1, 1, 1)]
void main() { data[0] = tip(Ray(float2(data[1], data[2]), data[3])); }

/* Pass: flatten
After {
  %0: structured_buffer<f32, rw, dim1> = load @data
  %1: &storage [f32; 0] = contents %0
  %2: &storage f32 = access %1, 1u
  %3: f32 = load %2
  %4: &storage f32 = access %1, 3u
  %5: f32 = load %4
  %6: &storage f32 = access %1, 0u
  %7: bool = lt %5, 0.0
  %8: f32 = add %3, %5
  %9: f32 = select %7, 0.0, %8
  store %6, %9
}
*/
