<?xml version="1.0" encoding="UTF-8"?>
<!-- Fast DDS waits 20 s for a killed subscriber, and meanwhile sends its successor no gaze. -->
<profiles xmlns="http://www.eprosima.com">
  <participant profile_name="askgaze" is_default_profile="true">
    <rtps>
      <builtin>
        <discovery_config>
          <leaseDuration><sec>3</sec></leaseDuration>
          <leaseAnnouncement><sec>0</sec><nanosec>500000000</nanosec></leaseAnnouncement>
        </discovery_config>
      </builtin>
    </rtps>
  </participant>
</profiles>
