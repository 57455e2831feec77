// The second load repeats the first. The third follows a store that may be to the same place.
RWStructuredBuffer<float> data;

[numthreads(1, 1, 1)]
void main(uint t: SV_DispatchThreadID)
{
    data[t] = data[0] * data[0];
    data[1] = data[0];
}

/* Pass: redundant load elimination
Before {
  %0: structured_buffer<f32, rw, dim1> = load @data
  %1: &storage [f32; 0] = contents %0
  %2: &storage f32 = access %1, 0u
  %3: f32 = load %2
  %4: f32 = load %2
  %5: u32 = dispatch_thread_id 0u
  %6: &storage f32 = access %1, %5
  %7: f32 = mul %3, %4
  store %6, %7
  %8: f32 = load %2
  %9: &storage f32 = access %1, 1u
  store %9, %8
}
After {
  %0: structured_buffer<f32, rw, dim1> = load @data
  %1: &storage [f32; 0] = contents %0
  %2: &storage f32 = access %1, 0u
  %3: f32 = load %2
  %4: u32 = dispatch_thread_id 0u
  %5: &storage f32 = access %1, %4
  %6: f32 = mul %3, %3
  store %5, %6
  %7: f32 = load %2
  %8: &storage f32 = access %1, 1u
  store %8, %7
}
*/
