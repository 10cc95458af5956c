<?xml version="1.0" encoding="UTF-8"?>
<profiles xmlns="http://www.eprosima.com">
  <!-- A query is 1 to 2 MB. With the default shared-memory segment of 512 kB, most of its fragments
       are dropped and must be retransmitted. -->
  <transport_descriptors>
    <transport_descriptor>
      <transport_id>roomy_shared_memory</transport_id>
      <type>SHM</type>
      <segment_size>6291456</segment_size>
      <maxMessageSize>65500</maxMessageSize>
    </transport_descriptor>
  </transport_descriptors>
  <participant profile_name="askgaze" is_default_profile="true">
    <rtps>
      <userTransports><transport_id>roomy_shared_memory</transport_id></userTransports>
      <!-- With the default lease, a publisher waits 20 s for a killed subscriber, and the restarted
           node receives no gaze during that time. -->
      <builtin>
        <discovery_config>
          <leaseDuration><sec>3</sec></leaseDuration>
          <leaseAnnouncement><sec>0</sec><nanosec>500000000</nanosec></leaseAnnouncement>
        </discovery_config>
      </builtin>
    </rtps>
  </participant>
</profiles>
